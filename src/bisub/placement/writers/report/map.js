// One floor: its walls, its blind spots, and the sensors with their views. Units are cells.

class FloorMap {
  constructor(floor, data, captioned) {
    Object.assign(this, { floor, data, pinned: new Set(), marks: new Map() });
    const shape = (name, d) => svg("path", { class: name, d });
    this.blind = shape("blind", "");
    this.views = svg("g");
    this.sensors = svg("g");
    this.tip = html("div", { class: "tip", hidden: "" });
    this.ruler = svg("g", { class: "ruler" });
    const [x, y, width, height] = floor.box;
    const margin = 0.05 * Math.max(width, height);
    const home = [x - margin / 2, y - margin, width + margin, height + 2.2 * margin];
    const drawing = svg(
      "svg",
      { role: "group", "aria-label": "Floor plan", style: `aspect-ratio: ${home[2] / home[3]}` },
      svg(
        "g",
        { transform: "scale(0.5)" }, // Paths are in half cells.
        [shape("covered", floor.floor), shape("spare", floor.spare), this.blind, this.views],
        [shape("glass", floor.glass), shape("wall", floor.wall)],
        floor.zones.map((zone) => shape("zone", zone.path)),
      ),
      floor.zones.map((zone) =>
        FloorMap.pin(zone.at, {}, svg("text", { class: "zone-name", x: 5, y: 14 }, zone.name)),
      ),
      this.sensors,
      this.ruler,
    );
    this.camera = new Camera(drawing, home, (box, pixel) => {
      this.drawRuler(box, pixel);
      // Marks shrink on a crowded or small map, and grow back as it is zoomed.
      const room = Math.sqrt((width * height) / (this.marks.size || 1)) / pixel;
      drawing.style.setProperty("--pixel", pixel * Math.min(1.1, Math.max(0.45, room / 55)));
    });
    const button = (text, label, onclick) =>
      html("button", { type: "button", "aria-label": label, title: label, onclick }, text);
    const buttons = html(
      "div",
      { class: "zoom" },
      button("+", "Zoom in", () => this.camera.zoom(1.5)),
      button("−", "Zoom out", () => this.camera.zoom(1 / 1.5)),
      button("Fit", "Show the whole floor", () => this.camera.show()),
    );
    this.element = html(
      "figure",
      {},
      captioned ? html("figcaption", {}, `Floor ${floor.name}`) : null,
      html("div", { class: "map" }, drawing, buttons, this.tip),
    );
  }

  // Content that stays at a cell and keeps its size on the screen.
  static pin([x, y], attributes, ...content) {
    const placed = { transform: `translate(${x} ${y})`, ...attributes };
    return svg("g", placed, svg("g", { class: "fixed" }, ...content));
  }

  // It is part of the drawing, so it stays true on any paper.
  drawRuler([left, top, width, height], pixel) {
    const metres = roundStep((width / 7) * this.floor.cell);
    const [x, y] = [left + 0.024 * width, top + height - 11 * pixel];
    const length = metres / this.floor.cell;
    this.ruler.replaceChildren(
      svg("path", { d: `M${x} ${y - 4 * pixel}V${y}h${length}v${-4 * pixel}` }),
      svg("text", { x: x + length + 6 * pixel, y, "font-size": 12 * pixel }, `${metres} m`),
    );
  }

  show(sensors, blind) {
    this.blind.setAttribute("d", blind);
    this.pinned.clear();
    this.marks = new Map(sensors.map((sensor) => [sensor, this.mark(sensor)]));
    // The most important sensors are drawn last, on top.
    this.sensors.replaceChildren(...[...this.marks.values()].reverse());
    this.light(null);
    this.camera.show(this.camera.box);
  }

  mark(sensor) {
    const type = this.data.types[sensor.type];
    const attributes = {
      class: sensor.existing ? "sensor existing" : "sensor",
      color: colourOf(sensor.type),
      tabindex: 0,
      role: "button",
      "aria-label": `Sensor ${sensor.number}, ${type.name}`,
      onpointerenter: () => this.light(sensor),
      onpointerleave: () => this.light(null),
      onfocus: () => this.light(sensor),
      onblur: () => this.light(null),
      onclick: () => this.pinned.delete(sensor) || this.pinned.add(sensor),
    };
    const cone = type.fov < 360 ? FloorMap.cone(type.fov, this.floor.yaw - sensor.heading) : null;
    const size = sensor.number < 100 ? 9.5 : 7;
    const lettering = { class: "number", y: 0.36 * size, "font-size": size };
    const number = svg("text", lettering, String(sensor.number));
    return FloorMap.pin(sensor.at, attributes, cone, bodyOf(sensor.type), number);
  }

  static cone(fov, turn) {
    const half = (fov * Math.PI) / 360;
    const [x, y] = [28 * Math.cos(half), 28 * Math.sin(half)];
    const d = `M0 0L${x} ${-y}A28 28 0 ${Number(fov > 180)} 1 ${x} ${y}z`;
    return svg("path", { class: "cone", d, transform: `rotate(${turn})` });
  }

  // Shows the views of the pinned sensors and of this one, if any.
  light(sensor) {
    const lit = new Set(sensor ? [...this.pinned, sensor] : this.pinned);
    const view = (one) =>
      svg("path", { class: "view", color: colourOf(one.type), d: this.data.views[one.view] });
    this.views.replaceChildren(...[...lit].map(view));
    for (const [one, mark] of this.marks) mark.classList.toggle("lit", lit.has(one));
    this.tip.hidden = !sensor;
    if (!sensor) return;
    const { name, spec } = this.data.types[sensor.type];
    const [x, y] = sensor.facts;
    this.tip.textContent = `${sensor.number} · ${name} · ${spec} · x ${x}, y ${y}`;
  }

  reveal(box) {
    this.camera.lookAt(box);
    this.element.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }
}
