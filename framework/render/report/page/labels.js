// Makes long labels fit. They lose only what they have in common, so no two become the same.

const LETTER_WIDTH = 6.4; // in pixels, of a label on average
const LINE_HEIGHT = 14;
const lettersIn = (pixels) => Math.max(Math.floor(pixels / LETTER_WIDTH), 4);

// Lines of at most `room` letters, broken after a space or a sign where there is one.
function wrapped(text, room) {
  const lines = [""];
  for (const word of text.match(/[^ ,/_-]*[ ,/_-]*/gu)) {
    if (lines.at(-1) && (lines.at(-1) + word).trimEnd().length > room) lines.push("");
    for (const letter of word) {
      if (lines.at(-1).length >= room && letter !== " ") lines.push("");
      lines[lines.length - 1] += letter;
    }
  }
  return lines.map((line) => line.trimEnd());
}

// How many letters all of `names` start with, less those of a word in which they differ.
function sharedStart(names) {
  const [first] = names;
  let length = 0;
  while (length < first.length && names.every((name) => name[length] === first[length])) ++length;
  const wordStart = first.slice(0, length).findLastIndex((letter) => " ,/_-".includes(letter)) + 1;
  return length - wordStart > 12 ? length - 4 : wordStart;
}

// The lines of each name. Those of over two lines give up the start and the end that they share.
// In a long list a second line costs more, so there a start that all share goes sooner.
function fittedLabels(all, room) {
  const KEPT = 8;
  const crowded = all.length > 12 && all.some((name) => name.length > room);
  const common = crowded ? sharedStart(all.map((name) => [...name])) : 0;
  const names = common > 4 ? all.map((name) => `…${[...name].slice(common).join("")}`) : all;
  const isLong = (name) => name.length > 2 * room;
  const long = names.filter(isLong).map((name) => [...name]);
  if (long.length < 2) return names.map((name) => wrapped(name, room));
  const start = sharedStart(long);
  const end = sharedStart(long.map((letters) => letters.slice(start).reverse()));
  const cut = (name) => {
    const letters = [...name];
    if (end > KEPT) letters.splice(-end, end, "…");
    if (start > 2 * KEPT) letters.splice(KEPT, start - KEPT, "… ");
    return letters.join("");
  };
  return names.map((name) => wrapped(isLong(name) ? cut(name) : name, room));
}
