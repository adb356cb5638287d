// Fills the page from the data, and again whenever another budget is chosen.

const data = JSON.parse(byId("data").textContent);
const severalFloors = data.floors.length > 1;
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
    [swatch("glass"), "Glass", drawn("glass")],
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

function zones(plan) {
  const rows = plan.zones.map(({ name, area, share, text, part, optional }) => {
    const bar = html("span", { class: "bar", style: `--share: ${100 * share}%` });
    const covered = [bar, html("span", { class: "share" }, text)];
    const kinds = `${part ? "part" : ""} ${optional ? "optional" : ""}`;
    return { class: kinds, values: [name, area, covered] };
  });
  return table(["Zone", "Area", "Covered"], rows);
}

function floorColumn(value) {
  return severalFloors ? [value] : [];
}

function spots(plan) {
  const rows = plan.spots.map((spot) => ({
    class: "linked",
    onclick: () => maps[spot.floor].reveal(spot.box),
    values: [...floorColumn(data.floors[spot.floor].name), spot.at, spot.text],
  }));
  const headings = [...floorColumn("Floor"), "Largest, near", "Area"];
  const largest = table(headings, rows, 1 + severalFloors);
  const total = html("p", { class: "hint" }, plan.blindText);
  return rows.length ? [total, largest] : [total];
}

// In up to three tables side by side, because the list is long and narrow.
function schedule(sensors) {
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
      ...sensor.facts,
    ],
  }));
  const headings = ["No.", "Type", ...floorColumn("Floor"), "x", "y", "Heading"];
  const each = Math.max(6, Math.ceil(rows.length / (severalFloors ? 2 : 3)));
  return Array.from({ length: Math.ceil(rows.length / each) }, (_, i) =>
    table(headings, rows.slice(i * each, (i + 1) * each), 2 + severalFloors),
  );
}

byId("maps").append(...maps.map((map) => map.element));
byId("method").textContent = data.method;
byId("budgets").hidden = !chart;
byId("curve").append(chart ?? "");
byId("slider").max = data.plans.length - 1;
byId("slider").addEventListener("input", (event) => show(Number(event.target.value)));
byId("back").addEventListener("click", () => show(data.own));
matchMedia("print").addEventListener("change", () => maps.forEach((map) => map.camera.show()));
show(data.own);
