// Draws the graph. Text reaches the page only as text nodes.

function svg(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function plate(parent, [x, y, width, height], attributes) {
  return svg(parent, "rect", { x, y, width, height, rx: 7, ...attributes });
}

// The reader's fonts may be wider than those that the boxes were measured in.
function squeeze(text, room) {
  if (text.getComputedTextLength() <= room) return;
  text.setAttribute("textLength", room);
  text.setAttribute("lengthAdjust", "spacingAndGlyphs");
}

// Side by side from x: to the right if `direction` is 1, to the left if -1, or centred if 0.
function drawBadges(parent, badges, x, y, direction) {
  for (const [words, colour, filled] of badges) {
    const group = svg(parent, "g");
    const text = svg(group, "text", { class: "badge", y, fill: filled ? "#fff" : colour }, words);
    const width = text.getComputedTextLength() + 12;
    const middle = x + (direction * width) / 2;
    text.setAttribute("x", middle);
    text.before(plate(group, [middle - width / 2, y - 7, width, 14],
                      { fill: filled ? colour : "#fff", stroke: colour }));
    x += direction * (width + 3);
  }
}

function drawBox(group, box, face) {
  const [x, y, width, height] = box.rect;
  const [left, right] = [x + 9, x + width - 9];
  group.replaceChildren();
  plate(group, box.rect, { fill: face.fill, stroke: face.border, "stroke-width": face.line,
                           "stroke-dasharray": face.dashed ? "5 3" : "none" });
  const heading = svg(group, "text", { class: "name", x: left, y: y + 16 }, box.name);
  svg(heading, "tspan", { class: "aside" }, " " + box.detail);
  squeeze(heading, right - left);
  face.rows.forEach((row, index) => {
    const line = y + 35 + 19 * index;
    const label = svg(group, "text", { class: "aside", x: left, y: line }, row.label);
    const end = row.map ? right - 30 : right;
    squeeze(svg(group, "text", { x: end, y: line, fill: row.colour, "text-anchor": "end" }, row.number),
            Math.max(12, end - left - label.getComputedTextLength() - 3));
    if (row.map)
      svg(group, "image", { x: right - 26, y: line - 7, width: 26, height: 14, preserveAspectRatio: "none",
                            href: "data:image/png;base64," + row.map });
  });
  svg(group, "text", { class: "aside", x: left, y: y + 73 }, face.total);
  drawBadges(group, face.topLeft, x + 7, y - 1.5, 1);
  drawBadges(group, face.topRight, x + width - 7, y - 1.5, -1);
  drawBadges(group, face.bottom, x + 7, y + height + 1.5, 1);
}

class GraphView {
  constructor(root, walk) {
    this.root = root;
    this.walk = walk;
    root.setAttribute("viewBox", walk.bounds.join(" "));
    for (const [id, fill, size] of [["wire-tip", "#98a1ad", 7], ["arrow-tip", "var(--step)", 11]]) {
      const tip = svg(root, "marker", { id, viewBox: "0 0 10 10", refX: 9, refY: 5, orient: "auto",
                                        markerUnits: "userSpaceOnUse", markerWidth: size, markerHeight: size });
      svg(tip, "path", { d: "M0,0L10,5L0,10z", style: "fill: " + fill });
    }
    for (const { rect, name } of walk.frames) {
      plate(root, rect, { class: "frame" });
      svg(root, "text", { class: "aside", x: rect[0] + 12, y: rect[1] + 15 }, name);
    }
    for (const d of walk.wires) svg(root, "path", { class: "wire", d });
    for (const { rect, name } of walk.tags) {
      plate(root, rect, { class: "tag" });
      const centre = { x: rect[0] + rect[2] / 2, y: rect[1] + rect[3] / 2, "text-anchor": "middle" };
      squeeze(svg(root, "text", { class: "aside", ...centre }, name), rect[2] - 8);
    }
    this.below = svg(root, "g");
    this.groups = walk.boxes.map(() => svg(root, "g"));
    this.above = svg(root, "g");
    this.faces = [];
    addEventListener("resize", () => this.fit());
    this.fit();
  }

  // All of the graph if it can then be read; otherwise it scrolls.
  fit() {
    const [, , width, height] = this.walk.bounds;
    const view = this.root.parentNode;
    const whole = Math.min((view.offsetWidth - 2) / width, (view.offsetHeight - 2) / height);
    const zoom = whole >= 0.7 ? Math.min(whole, 1.6) : 0.9;
    this.root.setAttribute("width", width * zoom);
    this.root.setAttribute("height", height * zoom);
  }

  show(index) {
    const faces = {};
    for (const step of this.walk.steps.slice(0, index + 1)) Object.assign(faces, step.faces);
    this.walk.boxes.forEach((box, i) => {
      if (faces[i] !== this.faces[i]) drawBox(this.groups[i], box, faces[i]);
    });
    this.faces = faces;

    const step = this.walk.steps[index];
    this.below.replaceChildren();
    this.above.replaceChildren();
    for (const { path, label, at } of step.arrows) {
      svg(this.below, "path", { class: "arrow", d: path });
      if (label) drawBadges(this.above, [[label, step.colour, true]], at[0], at[1], 0);
    }
    if (step.box < 0) return;
    const [x, y, width, height] = this.walk.boxes[step.box].rect;
    plate(this.below, [x - 4, y - 4, width + 8, height + 8], { class: "halo", rx: 10 });
    plate(this.below, [x - 160, y - 40, width + 320, height + 80], { fill: "none" })
      .scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
