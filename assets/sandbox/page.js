import { byId, fill, isAtEnd, patch, patchList, toast } from './dom.js';

const STOPPED = 'The sandbox has stopped. Start it again to carry on.';

// Kept in the address, so a reload returns to the same spot.
const place = { user: '', channel: '', thread: '', home: '' };
Object.assign(place, Object.fromEntries(new URLSearchParams(location.hash.slice(1))));

function show(screen) {
  Object.assign(place, { user: screen.user, channel: screen.channel });
  const here = ({ id }) => !place.home && id === place.channel;
  const nameOf = (channel) => `${channel.private ? '🔒' : '#'} ${channel.name}`;
  const button = (attributes) => ({ type: 'button', ...attributes });

  document.title = screen.title;
  for (const id of ['title', 'status', 'intro']) byId(id).textContent = screen[id];
  byId('about').hidden = !screen.intro;
  byId('place').textContent = place.home ? 'App Home' : screen.channels.filter(here).map(nameOf).join();
  byId('home').ariaCurrent = Boolean(place.home);
  byId('composer').hidden = Boolean(place.home);
  byId('controls').disabled = screen.busy;
  fill(
    byId('controls'),
    'button',
    screen.controls.map((label, i) => [label, button({ 'data-control': i })]),
  );
  fill(
    byId('suggestions'),
    'button',
    screen.suggestions.map((text) => [text, button({ 'data-command': text })]),
  );
  fill(
    byId('channels'),
    'button',
    screen.channels.map((one) => [nameOf(one), button({ 'data-channel': one.id, 'aria-current': here(one) })]),
  );
  fill(
    byId('documents'),
    'a',
    screen.documents.map((label, i) => [label, { href: `/documents/${i}`, target: '_blank' }]),
  );
  fill(
    byId('user'),
    'option',
    screen.users.map(({ id, name }) => [name, { value: id }]),
  );
  byId('user').value = place.user;

  patchList(byId('messages'), screen.main, place.home ? 'home' : place.channel, !place.home);
  // The thread pane narrows the channel, which would push its end out of sight.
  const following = !place.home && isAtEnd(byId('messages'));
  byId('thread').hidden = screen.thread.length === 0;
  if (following) byId('messages').scrollTop = byId('messages').scrollHeight;
  patchList(byId('replies'), screen.thread, place.thread, false);

  const modal = byId('modal');
  patch(modal, screen.modal);
  if (screen.modal.length === 0) modal.close();
  else if (!modal.open) modal.showModal();
}

// One request at a time, so a burst of changes cannot pile up or arrive out of order.
let stale = false;
let loading = false;
async function refresh() {
  stale = true;
  if (loading) return;
  loading = true;
  try {
    while (stale) {
      stale = false;
      const asked = String(new URLSearchParams(place));
      const screen = await request(`/screen?${asked}`);
      if (screen && asked === String(new URLSearchParams(place))) show(screen);
    }
  } finally {
    loading = false;
  }
}

/** Resolves with the server's answer, or shows what went wrong and resolves with nothing. */
async function request(path, init) {
  const answer = await fetch(path, init).then(
    (response) => response.json(),
    () => ({ error: STOPPED }),
  );
  if (!answer.error) return answer;
  toast(answer.error);
}

async function act(type, details) {
  const answer = await request('/act', {
    method: 'POST',
    body: JSON.stringify({ type, user: place.user, ...details }),
  });
  refresh();
  return answer;
}

function go(changes) {
  Object.assign(place, changes);
  history.replaceState(null, '', `#${new URLSearchParams(place)}`);
  refresh();
  if (place.home) act('home');
}

function command(text) {
  byId('messages').scrollTop = byId('messages').scrollHeight;
  return act('command', { channel: place.channel, text });
}

function press(button) {
  const { action, block } = button.dataset;
  const { ts, view } = button.closest('[data-ts], [data-view]').dataset;
  act('click', { on: ts ?? view, action, block });
}

document.addEventListener('click', (event) => {
  const target = event.target.closest('button, a');
  if (!target) return;
  const data = target.dataset;
  if (target.getAttribute('href') === '#') event.preventDefault();
  if ('action' in data) press(target);
  if ('channel' in data) go({ channel: data.channel, thread: data.thread ?? '', home: '' });
  else if ('thread' in data) go({ thread: data.thread });
  else if ('home' in data) go({ home: 'open', thread: '' });
  else if ('command' in data) command(data.command);
  else if ('control' in data) act('control', { index: Number(data.control) });
  else if ('cancel' in data) act('cancel');
});

byId('user').addEventListener('change', ({ target }) => go({ user: target.value }));

byId('composer').addEventListener('submit', async (event) => {
  event.preventDefault();
  const input = byId('command');
  const text = input.value;
  if (!text.trim()) return;
  input.value = '';
  if (!(await command(text))) input.value ||= text;
});

byId('modal').addEventListener('cancel', () => act('cancel'));

byId('modal').addEventListener('submit', async (event) => {
  event.preventDefault();
  const entries = new FormData(event.target);
  const fields = [...event.target.querySelectorAll('[data-input]')];
  const values = Object.fromEntries(fields.map(({ dataset }) => [dataset.input, entries.getAll(dataset.input)]));
  event.submitter.disabled = true;
  const answer = await act('submit', { values });
  event.submitter.disabled = false;
  for (const field of fields) field.querySelector('.error').textContent = answer?.errors?.[field.dataset.input] ?? '';
  fields
    .find((field) => field.querySelector('.error').textContent)
    ?.querySelector('[name]')
    .focus();
});

byId('about').open = matchMedia('(min-width: 761px)').matches;
new EventSource('/changes').addEventListener('message', refresh);
go({});
