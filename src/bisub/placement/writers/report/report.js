// Fills the page from the data, and again whenever another budget is chosen.

const data = JSON.parse(byId("data").textContent);
const severalFloors = data.floors.length > 1;
const hasRooms = data.plans[0].rooms.length > 0;
const maps = data.floors.map((floor) => new FloorMap(floor, data, severalFloors));
const [chart, markOnCurve] = data.plans.length > 1 ? budgetCurve(data.plans, data.own, show) : [];

function show(index) {
  const plan = data.plans[index];
  const sensors = plan.sensors.map((sensor, i) => ({ ...sensor, number: i + 1 }));
  const proposed = index === data.own;
  byId("headline").textContent = plan.headline + (proposed ? "" : ` for ${plan.budgetText}`);
  byId("slider").value = index;
  byId("slider").setAttribute("aria-valuetext", plan.budgetText);
  byId("showing").textContent = `${proposed ? "The proposal" : "Alternative"}: ${plan.budgetText}`;
  byId("back").hidden = proposed;
  markOnCurve?.(plan);
  maps.forEach((map, i) => map.show(sensors.filter((one) => one.floor === i), plan.blind[i]));
  const tile = ([name, figure, note]) =>
    html("div", {}, html("dt", {}, name), html("dd", {}, figure, html("small", {}, note)));
  byId("tiles").replaceChildren(...plan.tiles.map(tile));
  byId("verdict").replaceChildren(...plan.verdict.map((sentence) => html("p", {}, sentence)));
  byId("legend").replaceChildren(...legend(sensors));
  byId("bill").replaceChildren(bill(plan));
  byId("zones").replaceChildren(zones(plan));
  byId("rooms").replaceChildren(...rooms(plan));
  byId("spots").replaceChildren(...spots(plan));
  byId("schedule").replaceChildren(...schedule(sensors));
}

function typeKey(type) {
  return key(bodyOf(type), { color: colourOf(type) });
}

function legend(sensors) {
  const swatch = (name) => key(svg("path", { class: name, d: "M-10-7h20v14h-20z" }));
  const drawn = (part) => data.floors.some((floor) => floor[part].length);
  const hollow = key(svg("g", { class: "existing" }, bodyOf(0)));
  const entries = [
    ...data.types.map(({ name }, i) => [typeKey(i), name, sensors.some((one) => one.type === i)]),
    [hollow, "Existing", sensors.some((sensor) => sensor.existing)],
    [swatch("covered"), "Covered", true],
    [swatch("blind"), "Blind spot", true],
    [swatch("spare"), "Need not be covered", drawn("spare")],
    [swatch("wall"), "Wall", drawn("wall")],
    [swatch("glass"), "Window or glass", drawn("glass")],
    [swatch("shut"), "Shut door", drawn("shut")],
    [swatch("open"), "Open door", drawn("open")],
    [key(doubtBody()), "To check", drawn("doubts")],
    [swatch("zone"), "Zone", drawn("zones")],
  ];
  return entries.filter(([, , used]) => used).map(([icon, name]) => html("li", {}, icon, name));
}

function bill(plan) {
  const anyExisting = plan.total[1] > 0;
  const shown = (values) => values.filter((_, i) => i !== 2 || anyExisting);
  const rows = data.types.map(({ name, spec }, i) => {
    const words = html("div", {}, name, html("small", {}, spec));
    return { values: shown([html("div", { class: "named" }, typeKey(i), words), ...plan.bill[i]]) };
  });
  rows.push({ class: "total", values: shown(["Total", ...plan.total]) });
  return table(shown(["Type", "To buy", "Existing", "Each", "Cost"]), rows);
}

function shareBar({ share, text }) {
  const bar = html("span", { class: "bar", style: `--share: ${100 * share}%` });
  return [bar, html("span", { class: "share" }, text)];
}

function zones(plan) {
  const rows = plan.zones.map((zone) => ({
    class: `${zone.part ? "part" : ""} ${zone.optional ? "optional" : ""}`,
    values: [zone.name, zone.area, shareBar(zone)],
  }));
  return table(["Zone", "Area", "Covered"], rows);
}

function rooms(plan) {
  const rows = plan.rooms.map((room) => {
    const floor = data.floors[room.floor];
    return {
      class: room.optional ? "linked optional" : "linked",
      onclick: () => maps[room.floor].reveal(floor.rooms[room.number - 1]),
      values: [room.name, ...floorColumn(floor.name), room.area, room.sensors, shareBar(room)],
    };
  });
  const headings = ["Room", ...floorColumn("Floor"), "Area", "Sensors", "Covered"];
  return sideBySide(severalFloors ? 2 : 3, headings, rows, 1 + severalFloors);
}

function doubt(sentence, index) {
  const item = html("li", {}, html("b", {}, `?${index + 1}`), html("span", {}, sentence));
  for (const map of maps) {
    const place = map.floor.doubts.find(({ number }) => number === index + 1);
    if (place) filled(item, { class: "linked", onclick: () => map.reveal([...place.at, 0, 0]) }, []);
  }
  return item;
}

function roomColumn(value) {
  return hasRooms ? [value] : [];
}

function floorColumn(value) {
  return severalFloors ? [value] : [];
}

function spots(plan) {
  const rows = plan.spots.map((spot) => ({
    class: "linked",
    onclick: () => maps[spot.floor].reveal(spot.box),
    values: [...floorColumn(data.floors[spot.floor].name), ...roomColumn(spot.room), spot.at, spot.text],
  }));
  const headings = [...floorColumn("Floor"), ...roomColumn("Room"), "Largest, near", "Area"];
  const largest = table(headings, rows, 1 + severalFloors + hasRooms);
  const total = html("p", { class: "hint" }, plan.blindText);
  return rows.length ? [total, largest] : [total];
}

function schedule(sensors) {
  const figures = ["x", "y", ...(data.types.some(({ fov }) => fov < 360) ? ["Heading"] : [])];
  const rows = sensors.map((sensor) => ({
    class: "linked",
    onpointerenter: () => maps[sensor.floor].light(sensor),
    onpointerleave: () => maps[sensor.floor].light(null),
    onclick: () => {
      maps[sensor.floor].pinned.add(sensor);
      maps[sensor.floor].reveal([...sensor.at, 0, 0]);
    },
    values: [
      sensor.number,
      data.types[sensor.type].name + (sensor.existing ? " (existing)" : ""),
      ...floorColumn(data.floors[sensor.floor].name),
      ...roomColumn(sensor.room),
      ...sensor.facts.slice(0, figures.length),
    ],
  }));
  const words = ["No.", "Type", ...floorColumn("Floor"), ...roomColumn("Room")];
  const most = words.length + figures.length > 5 ? 2 : 3;
  return sideBySide(most, [...words, ...figures], rows, words.length);
}

byId("maps").append(...maps.map((map) => map.element));
byId("doubts").append(...data.doubts.map(doubt));
byId("checks").hidden = !data.doubts.length;
byId("by-room").hidden = !hasRooms;
byId("method").textContent = data.method;
byId("budgets").hidden = !chart;
byId("curve").append(chart ?? "");
byId("slider").max = data.plans.length - 1;
byId("slider").addEventListener("input", (event) => show(Number(event.target.value)));
byId("back").addEventListener("click", () => show(data.own));
matchMedia("print").addEventListener("change", () => maps.forEach((map) => map.camera.show()));
show(data.own);
