// Draws the graph. Text reaches the page only as text nodes.

function svg(parent, tag, attributes = {}, text = "") {
  const element = document.createElementNS("http://www.w3.org/2000/svg", tag);
  for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  element.textContent = text;
  return parent.appendChild(element);
}

function plate(parent, [x, y, width, height], attributes) {
  return svg(parent, "rect", { x, y, width, height, ...attributes });
}

const painters = {
  plate(parent, rect, rx, fill, stroke, width, dashes) {
    plate(parent, rect, { rx, fill, stroke, "stroke-width": width, "stroke-dasharray": dashes });
  },
  text(parent, [x, y, width, height], words, fill, size, bold) {
    const text = svg(parent, "text", { x, y: y + height / 2, fill, "font-size": size,
                                       "font-weight": bold ? 600 : 400 }, words);
    // The reader's fonts may be wider than those that the boxes were measured in.
    if (text.getComputedTextLength() <= width) return;
    text.setAttribute("textLength", width);
    text.setAttribute("lengthAdjust", "spacingAndGlyphs");
  },
  image(parent, [x, y, width, height], png) {
    svg(parent, "image", { x, y, width, height, preserveAspectRatio: "none",
                           href: "data:image/png;base64," + png });
  },
};

function drawMarks(parent, marks) {
  for (const [kind, ...details] of marks) painters[kind](parent, ...details);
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
    for (const marks of walk.frames) drawMarks(root, marks);
    for (const d of walk.wires) svg(root, "path", { class: "wire", d });
    for (const marks of walk.tags) drawMarks(root, marks);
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
    this.groups.forEach((group, i) => {
      if (faces[i] === this.faces[i]) return;
      group.replaceChildren();
      drawMarks(group, faces[i]);
    });
    this.faces = faces;

    const step = this.walk.steps[index];
    this.below.replaceChildren();
    this.above.replaceChildren();
    for (const d of step.arrows) svg(this.below, "path", { class: "arrow", d });
    drawMarks(this.above, step.onWires);
    if (step.box < 0) return;
    const { rect: [x, y, width, height], radius } = this.walk.boxes[step.box];
    plate(this.below, [x - 2, y - 2, width + 4, height + 4], { class: "halo", rx: radius + 2 });
    plate(this.below, [x - 160, y - 40, width + 320, height + 80], { fill: "none" })
      .scrollIntoView({ block: "nearest", inline: "nearest" });
  }
}
