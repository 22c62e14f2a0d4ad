// Numbers as the report writes them, and as people type them.

const NONE = "–";

const withMinus = (text) => text.replace("-", "−");
const count = (value) => withMinus(value.toLocaleString("en-US", { maximumSignificantDigits: 17 }));
const decimals = (value, places) => (value == null ? NONE : withMinus(value.toFixed(places).replace(/^-(0\.0*)$/, "$1")));
const percent = (value, places = 1) => (value == null ? NONE : `${(100 * value).toFixed(places)}%`);
const signed = (value, places = 0) => (Number(value.toFixed(places)) > 0 ? "+" : "") + decimals(value, places);
const shortened = (text, most) => ([...text].length > most ? `${[...text].slice(0, most - 1).join("")}…` : text);

/** Short enough for a chart. */
function compact(value) {
  const short = value.toLocaleString("en-US", { notation: "compact", maximumSignificantDigits: 4 });
  return Math.abs(value) >= 10_000 ? withMinus(short.replace("K", "k")) : count(Number(value.toPrecision(5)));
}

/** NaN unless it is plainly a number. A comma may only part thousands: 1,5 could be a slip, or a decimal. */
function typedNumber(text) {
  const plain = text.replaceAll(/\s/g, "").replace("−", "-");
  const isNumber = /^[+-]?([1-9]\d{0,2}(,\d{3})+(\.\d*)?|\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i.test(plain);
  const number = isNumber ? Number(plain.replaceAll(",", "")) : NaN;
  return Number.isFinite(number) ? number : NaN;
}

/** One of woeflow's errors, with a formula called by its name, and not by its place in params.yaml. */
function plainly(error, derive = []) {
  const named = (_, at) => (derive[at] ? `The formula ${derive[at].name}` : "This formula");
  return error.replace(/derive\[(\d+)\]\.\w+/, named).replaceAll("`", "");
}
