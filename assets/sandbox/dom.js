const NEAR_END_PX = 60;
const TOAST_MS = 6000;

export const byId = (id) => document.getElementById(id);

/** Makes `parent` hold the server's pieces, touching only those that changed. */
export function patch(parent, pieces) {
  const old = new Map([...parent.children].map((node) => [node.piece.key, node]));
  const nodes = pieces.map((piece) => {
    const node = old.get(piece.key);
    if (node?.piece.html === piece.html) return node;
    const template = document.createElement('template');
    template.innerHTML = piece.html;
    return Object.assign(template.content.firstElementChild, { piece });
  });
  const kept = new Set(nodes);
  for (const node of old.values()) if (!kept.has(node)) node.remove();
  nodes.forEach((node, i) => {
    if (parent.children[i] !== node) parent.insertBefore(node, parent.children[i] ?? null);
  });
}

export const isAtEnd = (list) => list.scrollHeight - list.scrollTop - list.clientHeight < NEAR_END_PX;

/** Follows new messages only for a reader who is already at the end. A new `place` opens at its start or its end. */
export function patchList(list, pieces, place, opensAtEnd) {
  const top = list.scrollTop;
  const atEnd = isAtEnd(list);
  const moved = list.dataset.place !== place;
  list.dataset.place = place;
  patch(list, pieces);
  if (moved) list.scrollTop = opensAtEnd ? list.scrollHeight : 0;
  else list.scrollTop = atEnd && (opensAtEnd || top > 0) ? list.scrollHeight : top;
}

/** Fills `parent` with one element per `[text, attributes]`, unless it already shows them. */
export function fill(parent, tag, items) {
  const signature = JSON.stringify(items);
  if (parent.signature === signature) return;
  parent.signature = signature;
  parent.replaceChildren(
    ...items.map(([text, attributes]) => {
      const node = Object.assign(document.createElement(tag), { textContent: text });
      for (const [name, value] of Object.entries(attributes)) node.setAttribute(name, value);
      return node;
    }),
  );
}

export function toast(text) {
  const node = byId('toast');
  node.textContent = text;
  node.togglePopover(true);
  clearTimeout(node.timer);
  node.timer = setTimeout(() => node.togglePopover(false), TOAST_MS);
}
