// Numbers and names, as the page writes them.

const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
const largest = (items, value) => items.reduce((most, item) => Math.max(most, value(item)), 0);
const naturally = new Intl.Collator("en", { numeric: true }).compare;

const fixed = (x, digits) => x.toLocaleString("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }).replace("-", "−");
const whole = (x) => fixed(x, 0);
const count = (n, noun) => `${whole(n)} ${noun}${n === 1 ? "" : "s"}`;
const percent = (share) => `${fixed(100 * share, share > 0 && share < 0.1 ? 1 : 0)}%`;
const hertz = (rate) => fixed(rate, rate < 100 ? 1 : 0);
const plain = (x) => String(+x.toPrecision(6)).replace("-", "−");

/** An estimated number of neurons. A bare table's sizes may be on any scale. */
function amount(size) {
  if (size == null) return "–";
  if (data.timing) return fixed(size, size ? 1 : 0);
  return size.toLocaleString("en", size < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 1 });
}

const interval = ({ low, high }) => (low == null ? "–" : `${amount(low)} to ${amount(high)}`);

function probability(p) {
  if (p >= 0.001) return p.toPrecision(2);
  return p < 1e-99 ? "< 1e−99" : p.toExponential(0).replace("-", "−");
}

const statistic = (letter, p) => `${letter} ${p < 1e-99 ? "" : "= "}${probability(p)}`;

/** "a", "a and b", "a, b and c". */
const listed = (words) => (words.length < 2 ? words.join("") : `${words.slice(0, -1).join(", ")} and ${words.at(-1)}`);
