// One floor: its walls and rooms, its blind spots, and the sensors with their views. Units are cells.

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
    const margin = 0.03 * Math.max(width, height);
    const home = [x - margin / 2, y - margin, width + margin, height + 2.2 * margin];
    const underlay = floor.drawing && svg("image", { ...floor.drawing, preserveAspectRatio: "none" });
    this.doubts = floor.doubts.map(({ number, at }) => [
      at,
      FloorMap.pin(at, { class: "doubt" }, FloorMap.badge(doubtBody(), `?${number}`, 8)),
    ]);
    const drawing = svg(
      "svg",
      { role: "group", "aria-label": "Floor plan", style: `aspect-ratio: ${home[2] / home[3]}` },
      svg(
        "g",
        { transform: "scale(0.5)" }, // Paths are in half cells.
        [shape("covered", floor.floor), shape("spare", floor.spare), this.blind, underlay],
        this.views,
        ["wall", "glass", "shut", "open"].map((part) => shape(part, floor[part])),
        floor.zones.map((zone) => shape("zone", zone.path)),
      ),
      floor.zones.map((zone) =>
        FloorMap.pin(zone.at, {}, svg("text", { class: "zone-name", x: 5, y: 14 }, zone.name)),
      ),
      floor.captions.map(FloorMap.caption),
      this.sensors,
      this.doubts.map(([, mark]) => mark),
      this.ruler,
    );
    this.camera = new Camera(drawing, home, (box, pixel) => {
      this.drawRuler(box, pixel);
      // Marks shrink on a crowded or small map, and grow back as it is zoomed.
      const room = Math.sqrt((width * height) / (this.marks.size || 1)) / pixel;
      const scale = pixel * Math.min(1.1, Math.max(0.45, room / 55));
      drawing.style.setProperty("--pixel", scale);
      if (scale !== this.scale) this.spread(scale);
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

  // A numbered body on a leader, which `spread` may draw out.
  static badge(body, label, size) {
    const number = svg("text", { class: "number", y: 0.36 * size, "font-size": size }, label);
    const leader = svg("path", { class: "leader" });
    return svg("g", {}, leader, svg("g", { class: "badge" }, body, number));
  }

  // A room's name grows with the room, until it is easy to read.
  static caption({ lines, at: [x, y], size, upright }) {
    const line = (text, i) => svg("tspan", { x: 0, y: 12 * (i - (lines.length - 1) / 2) + 3.5 }, text);
    const text = svg("text", { class: "room-name", style: `--size: ${size / 10}` }, lines.map(line));
    return svg("g", { transform: `translate(${x} ${y}) rotate(${upright ? 0 : -90})` }, text);
  }

  // Moves each badge that would lie on an earlier one to the nearest clear place.
  spread(scale) {
    this.scale = scale;
    const marks = [...[...this.marks].map(([sensor, mark]) => [sensor.at, mark]), ...this.doubts];
    const taken = [];
    const claim = (x, y) =>
      taken.every(([u, v]) => (u - x) ** 2 + (v - y) ** 2 >= 21 ** 2) && taken.push([x, y]);
    const stays = marks.map(([[x, y]]) => claim(x / scale, y / scale));
    marks.forEach(([[x, y], mark], i) => {
      let [right, down] = [0, 0];
      for (let step = 0; !stays[i]; step++) {
        const [far, turn] = [25 + 10 * Math.floor(step / 12), (step * Math.PI) / 6];
        [right, down] = [far * Math.cos(turn), far * Math.sin(turn)];
        stays[i] = claim(x / scale + right, y / scale + down);
      }
      mark.querySelector(".badge").setAttribute("transform", `translate(${right} ${down})`);
      mark.querySelector(".leader").setAttribute("d", `M0 0L${right} ${down}`);
    });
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
    this.scale = null;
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
    const badge = FloorMap.badge(bodyOf(sensor.type), String(sensor.number), size);
    return FloorMap.pin(sensor.at, attributes, cone, badge);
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
    const hasRooms = this.data.plans[0].rooms.length > 0;
    this.tip.textContent = [sensor.number, name, spec, hasRooms && sensor.room, `x ${x}, y ${y}`]
      .filter(Boolean)
      .join(" · ");
  }

  reveal(box) {
    this.camera.lookAt(box);
    this.element.scrollIntoView({ behavior: "smooth", block: "nearest" });
  }
}
