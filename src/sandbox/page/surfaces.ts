import { createElement as h, type ReactElement } from 'react';
import { renderToStaticMarkup } from 'react-dom/server';
import { BOT, type Message, type View, type Workspace } from '../slack/workspace.js';
import { renderBlocks } from './blocks.js';
import { drawText } from './drawn.js';

/** One element of a list in the page, which replaces it only when its HTML changes. */
export interface Piece {
  key: string;
  html: string;
}

function piece(key: string, element: ReactElement): Piece {
  return { key, html: renderToStaticMarkup(element) };
}

function countOf(replies: number): string {
  return replies === 1 ? '1 reply' : `${replies} replies`;
}

/** Turns messages and views into HTML. */
export class Surfaces {
  readonly #bodies = new WeakMap<Message, { edit: string | undefined; html: string }>();
  readonly #day: Intl.DateTimeFormat;
  readonly #time: Intl.DateTimeFormat;

  constructor(
    private readonly workspace: Workspace,
    timeZone: string,
  ) {
    this.#day = new Intl.DateTimeFormat('en-GB', { dateStyle: 'full', timeZone });
    this.#time = new Intl.DateTimeFormat('en-GB', { timeStyle: 'short', timeZone });
  }

  /** A channel's messages under their dates, each with its reply count. */
  timeline(messages: Message[]): Piece[] {
    return this.#dated(messages, (message) => this.workspace.replies(message).length);
  }

  thread(parent: Message, replies: Message[]): Piece[] {
    const count = piece('count', h('p', { className: 'rule' }, countOf(this.workspace.replies(parent).length)));
    return this.#dated([parent, ...replies], () => 0).toSpliced(2, 0, count);
  }

  home(view: View): Piece {
    return piece(
      view.id,
      h('div', { className: 'home', 'data-view': 'home' }, renderBlocks(this.workspace, view.blocks)),
    );
  }

  modal(view: View): Piece {
    const cancel = h(
      'button',
      { type: 'button', className: 'button', 'data-cancel': '' },
      view.close?.text ?? 'Cancel',
    );
    const submit = view.submit && h('button', { type: 'submit', className: 'button primary' }, view.submit.text);
    const form = h(
      'form',
      { 'data-view': 'modal', noValidate: true },
      h('h2', null, view.title?.text),
      renderBlocks(this.workspace, view.blocks),
      h('footer', null, cancel, submit),
    );
    return piece(view.id, form);
  }

  #dated(messages: Message[], repliesTo: (message: Message) => number): Piece[] {
    const days = messages.map(({ ts }) => this.#day.format(Number(ts) * 1000));
    return messages.flatMap((message, i) => [
      ...(days[i] === days[i - 1] ? [] : [piece(`day ${message.ts}`, h('p', { className: 'rule day' }, days[i]))]),
      piece(message.ts, this.#message(message, repliesTo(message))),
    ]);
  }

  #message(message: Message, replies: number): ReactElement {
    const { ts, visibleTo } = message;
    return h(
      'article',
      { className: visibleTo ? 'message ephemeral' : 'message', 'data-ts': ts },
      h('span', { className: 'avatar' }),
      h(
        'header',
        null,
        h('b', null, BOT.name),
        h('span', { className: 'badge' }, 'APP'),
        h('time', null, this.#time.format(Number(ts) * 1000)),
        message.edited && h('small', null, '(edited)'),
        visibleTo && h('small', null, 'Only visible to you'),
      ),
      // biome-ignore lint/security/noDangerouslySetInnerHtml: React escaped this HTML when it rendered the body
      h('div', { className: 'body', dangerouslySetInnerHTML: { __html: this.#body(message) } }),
      replies > 0 && h('button', { type: 'button', className: 'replies', 'data-thread': ts }, countOf(replies)),
    );
  }

  /** Cached, because every change in the workspace redraws the whole channel. */
  #body(message: Message): string {
    const cached = this.#bodies.get(message);
    if (cached && cached.edit === message.edited?.ts) return cached.html;
    const { blocks, text } = message;
    const body = blocks ? renderBlocks(this.workspace, blocks) : drawText(this.workspace, { type: 'mrkdwn', text });
    const html = renderToStaticMarkup(body);
    this.#bodies.set(message, { edit: message.edited?.ts, html });
    return html;
  }
}
