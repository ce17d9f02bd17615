// The width of text, which Vega would ask a browser for.

// Of the letters from space to ~, in thousandths of the font's size. Helvetica, Arial and
// Liberation Sans share them.
const LETTER_WIDTHS = [
  278, 278, 355, 556, 556, 889, 667, 191, 333, 333, 389, 584, 278, 333, 278, 278, 556, 556, 556,
  556, 556, 556, 556, 556, 556, 556, 278, 278, 584, 584, 584, 556, 1015, 667, 667, 722, 722, 667,
  611, 778, 722, 278, 500, 667, 556, 833, 722, 778, 667, 778, 722, 667, 611, 722, 667, 944, 667,
  667, 611, 278, 278, 278, 469, 556, 333, 556, 556, 500, 556, 556, 278, 556, 556, 222, 222, 500,
  222, 833, 556, 556, 556, 556, 333, 500, 278, 556, 500, 722, 500, 500, 500, 334, 260, 334, 584,
];

// Other letters get the room of a wide one of their kind, so that none is cut.
function letterWidth(letter) {
  const code = letter.normalize("NFD").codePointAt(0);
  if (letter === "−") return 584;
  return LETTER_WIDTHS[code - 32] ?? (code < 0x2000 ? 800 : code > 0xffff ? 1300 : 1000);
}

function widthOfText(item, text) {
  const letters = [...String(text ?? "").trim()];
  const share = letters.reduce((sum, letter) => sum + letterWidth(letter), 0) / 1000;
  const width = share * (item.fontSize ?? 11) * (item.fontWeight === "bold" ? 1.1 : 1);
  return item.limit > 0 ? Math.min(width, item.limit) : width;
}
