const cells = (row) => row.map(({ text }) => text).join(' | ');
const line = ({ name, data }) => `  ${name}: ${data.map(({ value }) => value).join(', ')}`;

function blockText(block) {
  if (block.type === 'table') return block.rows.map(cells).join('\n');
  if (block.type === 'actions') return block.elements.map(({ text }) => `[${text.text}]`).join(' ');
  if (block.type === 'context') return block.elements.map(({ text }) => `(small) ${text}`).join('\n');
  if (block.type === 'input')
    return `(field) ${block.label.text}${(block.element.options ?? []).map(({ text }) => `\n  ${text.text}`).join('')}`;
  if (block.type === 'data_visualization')
    return [
      `(chart) ${block.title.text ?? block.title}`,
      `  ${block.chart.axis_config.categories.join(', ')}`,
      ...block.chart.series.map(line),
    ].join('\n');
  return block.text?.text ?? '---';
}

/** A message or a view as a person reads it. Links keep their words and lose their addresses. */
export const said = ({ blocks }) =>
  blocks
    .map(blockText)
    .join('\n')
    .replace(/<(?:https|driftwatch):[^|>]+\|([^>]*)>/g, '$1');
