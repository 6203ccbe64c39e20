// Numbers and names, as the page writes them.

/** @type {<T>(items: T[], value: (item: T) => number) => number} */
const sum = (items, value) => items.reduce((total, item) => total + value(item), 0);
/** @type {<T>(items: T[], value: (item: T) => Maybe | undefined) => number} */
const largest = (items, value) => items.reduce((most, item) => Math.max(most, value(item) ?? 0), 0);
const naturally = new Intl.Collator("en", { numeric: true }).compare;

const decimals = [0, 1, 2, 3, 4].map(
  (digits) => new Intl.NumberFormat("en", { minimumFractionDigits: digits, maximumFractionDigits: digits }),
);

/** @param {Maybe} x @param {number} digits */
const fixed = (x, digits) => (x === null ? "–" : decimals[digits].format(x).replace("-", "−"));
/** A count that is not known is null or −1. @param {Maybe} n */
const whole = (n) => fixed(n === null || n < 0 ? null : n, 0);
/** @param {number} n @param {string} noun */
const count = (n, noun) => `${whole(n)} ${n === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;
/** @param {Maybe} share */
const percent = (share) => (share === null ? "–" : `${fixed(100 * share, share && Math.abs(share) < 0.1 ? 1 : 0)}%`);
/** @param {Maybe} share */
const finePercent = (share) => (share === null ? "–" : `${fixed(100 * share, 1)}%`);
/** A percentage that may be small. @param {Maybe} share */
const twoDigits = (share) => (share === null ? "–" : `${plain(+(100 * share).toPrecision(2))}%`);
/** @param {Maybe} rate */
const hertz = (rate) => fixed(rate, 1);
/** @param {Maybe} seconds */
const milliseconds = (seconds) => fixed(seconds && 1000 * seconds, 0);
/** @param {number} x */
const plain = (x) => String(+x.toPrecision(6)).replace("-", "−");

/** An estimated number of neurons. A bare table's sizes may be on any scale. @param {Maybe} size */
function amount(size) {
  if (size === null || !data.bare) return fixed(size, size ? 1 : 0);
  return size.toLocaleString("en", size < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 1 });
}

/**
 * A column of a table's row, with the two that hold its interval.
 * @type {<Name extends string>(row: Record<NoInfer<Name | `${Name}_low` | `${Name}_high`>, Maybe>, name: Name) => Estimate}
 */
const estimateOf = (row, name) => [row[name], row[`${name}_low`], row[`${name}_high`]];

/** @param {Estimate} estimate */
const interval = ([, low, high], write = amount) => (low === null ? "–" : `${write(low)} to ${write(high)}`);

/** The one way that an estimate is written: "12.0 (9.5 to 15.1)". @param {Estimate} estimate */
const estimated = (estimate, write = amount) =>
  write(estimate[0]) + (estimate[0] === null || estimate[1] === null ? "" : ` (${interval(estimate, write)})`);

/** @param {Maybe} p */
function probability(p) {
  if (p === null) return "–";
  if (p >= 0.001) return p.toPrecision(2);
  return p < 1e-99 ? "< 1e−99" : p.toExponential(0).replace("-", "−");
}

/** @param {string} letter @param {Maybe} p */
const statistic = (letter, p) => `${letter} ${probability(p).replace(/^(?!<)/, "= ")}`;

const falseDiscoveries = () => `a false discovery rate of ${plain(100 * data.fdr)}%`;

/** "a", "a and b", "a, b and c". @param {string[]} words */
const listed = (words) => new Intl.ListFormat("en-GB").format(words);
