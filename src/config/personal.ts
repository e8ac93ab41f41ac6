// Patterns are written so that JavaScript and every engine read them alike.
const EMAIL = String.raw`[^@ ]@[^@ ]+\.[A-Za-z]{2}`;
const PHONE = String.raw`^ *\+[0-9][0-9 ().-]{6,}$|\(?[0-9]{3}\)?[ .-][0-9]{3}[ .-][0-9]{4}|^0[0-9]{1,4} [0-9]{3,4} ?[0-9]{3,4}$`;
const IDENTIFIERS = [
  // Account, card, social security and telephone numbers.
  '(^|[^.0-9])[0-9]{9}|([0-9]{4}[ -]){3}[0-9]{2}|[0-9]{3}-[0-9]{2}-[0-9]{4}|^[A-Z]{2}[0-9]{2}( ?[A-Z0-9]{4}){3}',
  // IP addresses.
  String.raw`^([0-9]{1,3}\.){3}[0-9]{1,3}(/[0-9]+)?$|^([0-9A-Fa-f]{0,4}:){3,7}[0-9A-Fa-f]{1,4}$`,
  // UUIDs, hashes and tokens.
  '[0-9A-Fa-f]{8}-[0-9A-Fa-f]{4}-[0-9A-Fa-f]{4}-|[0-9A-Fa-f]{24}',
];

/** A way to reach someone. */
export const CONTACT_VALUE = `${EMAIL}|${PHONE}`;
export const PERSONAL_VALUE = [CONTACT_VALUE, ...IDENTIFIERS].join('|');

const PERSON = '(customer|user|client|patient|member|employee|person|contact|account|card_?holder)';
const PERSONAL_NAME = new RegExp(
  `(^|_)(e_?mail|(tele)?phone|ssn|passport|iban|ip|dob|date_of_birth|birth_?date|surname|(first|last|full|given|family)_?name|` +
    `${PERSON}_?(name|id|number)|(card|mobile)_(number|no)|(street|home|billing|shipping|postal)_address|^address)(_(address|addr|number|no))?$`,
);
// Such as has_email, which holds no address.
const ABOUT_A_VALUE = /^(has|is|uses|no|num|n|count|days|same|valid|verified)_/;

export const snake = (name: string): string =>
  name
    .trim()
    .replace(/(?<=[a-z])(?=[A-Z])|[\s-]+/g, '_')
    .toLowerCase();

export const hasPersonalName = (column: string): boolean =>
  PERSONAL_NAME.test(snake(column)) && !ABOUT_A_VALUE.test(snake(column));

const personalValue = new RegExp(PERSONAL_VALUE);
export const looksPersonal = (value: string): boolean => personalValue.test(value);
