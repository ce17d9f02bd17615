// Shows the numbers of a plot's points: under the mouse, nearest to a tap, or in turn by keys.

const TAP_REACH = 30; // pixels
const KEY_STEPS = { ArrowRight: 1, ArrowDown: 1, ArrowLeft: -1, ArrowUp: -1 };
const PAGE_STEPS = { PageDown: 20, PageUp: -20, End: Infinity, Home: -Infinity };

const tipOf = (mark) => mark.__data__?.datum?.tip;

class Pointing {
  // `frame` holds the drawing, and takes the focus.
  constructor(frame, title) {
    this.frame = frame;
    this.tip = element("div", { className: "tip", role: "status" });
    this.ring = element("div", { className: "ring", hidden: true });
    frame.append(this.ring, this.tip);
    frame.tabIndex = 0;
    frame.role = "application";
    frame.ariaLabel = `${title}. The arrow keys move through its points.`;
    frame.onpointermove = ({ pointerType, target }) => pointerType === "mouse" && this.show(target);
    frame.onpointerleave = ({ pointerType }) => pointerType === "mouse" && this.show(null);
    frame.onclick = (event) => this.show(this.nearest(event));
    frame.onblur = () => this.show(null);
    frame.onkeydown = (event) => this.press(event);
  }

  // One for each tip: a cell of a map and its number share theirs.
  marks() {
    const all = [...this.frame.querySelectorAll(".role-mark > *")].filter(tipOf);
    return groupsOf(all, tipOf).map(([mark]) => mark);
  }

  nearest({ clientX: x, clientY: y }) {
    let [found, least] = [null, Infinity];
    for (const mark of this.marks()) {
      const { left, right, top, bottom } = mark.getBoundingClientRect();
      const gap = Math.hypot(Math.max(left - x, 0, x - right), Math.max(top - y, 0, y - bottom));
      // Of marks that overlap, the one whose middle is nearest.
      const distance = gap + Math.hypot((left + right) / 2 - x, (top + bottom) / 2 - y) / 1000;
      if (gap <= TAP_REACH && distance < least) [found, least] = [mark, distance];
    }
    return found;
  }

  press(event) {
    if (event.key === "Escape") return this.show(null);
    const step = KEY_STEPS[event.key] ?? (this.shown && PAGE_STEPS[event.key]);
    if (!step || event.altKey || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    const marks = this.marks();
    this.show(marks[Math.max(0, Math.min(marks.indexOf(this.shown) + step, marks.length - 1))]);
    this.ring.scrollIntoView({ block: "nearest" });
  }

  show(mark) {
    const tip = mark && tipOf(mark);
    this.shown = tip ? mark : null;
    this.ring.hidden = !tip;
    this.tip.replaceChildren(tip ? factList(Object.entries(tip)) : "");
    if (!tip) return;
    const [box, frame] = [mark, this.frame].map((one) => one.getBoundingClientRect());
    const [x, y] = [box.x - frame.x, box.y - frame.y];
    const pixels = (style, values) => {
      for (const [name, value] of Object.entries(values)) style[name] = `${value}px`;
    };
    pixels(this.ring.style, {
      left: x - 4,
      top: y - 4,
      width: box.width + 8,
      height: box.height + 8,
    });
    pixels(this.tip.style, { left: 0 });
    const { offsetWidth: width, offsetHeight: height } = this.tip;
    const above = box.bottom + 10 + height > innerHeight && box.top > height + 10;
    pixels(this.tip.style, {
      left: Math.max(0, Math.min(x + box.width / 2 - width / 2, frame.width - width)),
      top: above ? y - height - 10 : y + box.height + 10,
    });
  }
}
