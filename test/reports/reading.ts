import { parseHTML } from 'linkedom';

export const parse = (html) => parseHTML(html).document;

const tidy = (node) => node.textContent.replace(/\s+/g, ' ').trim();

export const texts = (document, selector) => [...document.querySelectorAll(selector)].map(tidy);

/** The cells of the first table after a heading, row by row. */
export function tableUnder(document, id) {
  let node = document.getElementById(id);
  while (!node.matches('table') && !node.querySelector('table')) node = node.nextElementSibling;
  return [...node.querySelectorAll('tbody tr')].map((row) => [...row.children].map(tidy));
}
