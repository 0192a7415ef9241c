// The route by throughput, with numbered drops. Tiles load only once the reader ticks their box.

const HOVER_PX = 14, LINES_UP_TO_S = 300, CLOSEST_ZOOM = 18;

function baseMap(parent, label) {
  const canvas = el("div", { class: "map", role: "group", "aria-label": label });
  parent.append(canvas);
  const map = L.map(canvas, {
    preferCanvas: true, zoomSnap: 0.25, maxZoom: 19, scrollWheelZoom: false,
    zoomAnimation: false, dragging: !L.Browser.mobile,
  });
  map.attributionControl.setPrefix(false);
  L.control.scale({ imperial: false }).addTo(map);
  // The wheel scrolls the page until the map has the focus.
  return map.on("focus", () => map.scrollWheelZoom.enable()).on("blur", () => map.scrollWheelZoom.disable());
}

class RouteMap {
  constructor(parent, drive, { select, hover }) {
    Object.assign(this, { drive, select, range: drive.whole });
    const map = (this.map = baseMap(parent, "Map of the route"));
    parent.append(el("div", { class: "legend" }, this.legend(), tileSwitch(map)));
    this.show(drive.whole);
    // The route lies over the sectors and lines, and lets the pointer through to them.
    Object.assign(map.createPane("route").style, { zIndex: 450, pointerEvents: "none" });
    this.drawRoute();
    this.details = L.layerGroup().addTo(map);
    this.phone = mapLabel([0, 0], "", "phone");
    this.link = L.polyline([], { color: INK, weight: 2, interactive: false }).addTo(map);
    map.on("moveend", () => this.drawDetails());
    map.on("mousemove", ({ latlng }) => hover(this.rowNear(latlng)));
    this.watcher = new ResizeObserver(() => map.invalidateSize());
    this.watcher.observe(map.getContainer());
  }

  legend() {
    const { bands, cells, series } = this.drive;
    const wedge = svg("svg", { width: 14, height: 10 }, svg("path", { d: "M0 5L13 0V10Z", fill: GREY }));
    const entries = bands
      .filter((band, i) => i < bands.length - 1 || series.band.includes(i))
      .map((band) => [swatch(band.color, band.width_px), band.name]);
    const network = cells.length
      ? [[wedge, "sector and PCI, once zoomed in"], [swatch(INK, 1), "to the serving cell"]]
      : ["No cell positions, so no sectors."];
    return [...entries, ...network].map((entry) => el("span", {}, entry));
  }

  drawRoute() {
    const { drive } = this, lines = drive.bands.map(() => []);
    let last = null;
    drive.series.band.forEach((band, row) => {
      const place = band == null ? null : drive.place(row);
      if (place && last != null) lines[last].at(-1).push(place);
      if (place && last !== band) lines[band].push([place, place]);
      last = place && band;
    });
    // The widest band goes underneath, so that none hides another where the route crowds.
    for (const [i, { color, width_px: weight }] of drive.bands.entries()) {
      L.polyline(lines[i], { color, weight, pane: "route", interactive: false }).addTo(this.map);
    }
  }

  /** Fits the part of the route in a range of time, with the cells that served the chosen drop. */
  show(range, drop = this.drop) {
    const { drive } = this;
    Object.assign(this, { range, drop });
    const places = drive.rows(range).map((row) => drive.place(row)).filter(Boolean);
    const inView = drop && drop.start_s <= range[1] && drop.end_s >= range[0];
    this.dropRows = inView ? drive.rows(drive.span(drop)) : [];
    this.serving = new Set(this.dropRows.map((row) => drive.servingCell(row)).filter(Boolean));
    const masts = [...this.serving].map((cell) => cell.place);
    const options = { padding: [36, 36], maxZoom: CLOSEST_ZOOM, animate: false };
    if (places.length) this.map.fitBounds([...places, ...masts], options);
    if (this.details) this.drawDetails();
  }

  drawDetails() {
    const { map, drive, range } = this, bounds = map.getBounds(), free = spacer(26, 22);
    const rows = range[1] - range[0] <= LINES_UP_TO_S ? drive.rows(range) : [];
    const numbered = [...new Set([this.drop, ...drive.longestFirst])].filter((drop) =>
      drop?.place && bounds.contains(drop.place) && free(map.latLngToLayerPoint(drop.place)));
    const layers = [
      servingLines(drive, rows, { weight: 1, opacity: 0.12 }),
      servingLines(drive, this.dropRows, { weight: 1, opacity: 0.6 }),
      ...sectors(map, drive, this.serving),
      ...numbered.map((drop) =>
        mapLabel(drop.place, drop.number, drop === this.drop ? "drop chosen" : "drop", {
          interactive: true, title: `Drop ${drop.number}: ${drop.title}`,
        }).on("click", () => this.select(drop))),
    ];
    this.details.clearLayers();
    for (const layer of layers) this.details.addLayer(layer);
  }

  rowNear({ lat, lng }) {
    const { latitude, longitude } = this.drive.series, squeeze = Math.cos((lat * Math.PI) / 180);
    let nearest = null;
    let least = ((HOVER_PX * 360 * squeeze) / (256 * 2 ** this.map.getZoom())) ** 2;
    for (const row of this.drive.rows(this.range)) {
      const apart = (latitude[row] - lat) ** 2 + ((longitude[row] - lng) * squeeze) ** 2;
      if (apart < least) [nearest, least] = [row, apart];
    }
    return nearest;
  }

  /** Marks where the phone was on one sample, or nowhere. */
  point(row) {
    const place = row == null ? null : this.drive.place(row);
    const cell = place && this.drive.servingCell(row);
    if (place) this.phone.setLatLng(place).addTo(this.map);
    else this.phone.remove();
    this.link.setLatLngs(cell ? [place, cell.place] : []);
  }

  destroy() {
    this.watcher.disconnect();
    this.map.remove();
  }
}

function tileSwitch(map) {
  const { url, host } = JSON.parse(document.querySelector("meta[name=tiles]").content);
  const attribution = host.endsWith("openstreetmap.org") ? "© OpenStreetMap contributors" : "";
  const tiles = L.tileLayer(url, { maxZoom: 19, attribution, opacity: 0.6, referrerPolicy: "origin" });
  const problem = el("span", { role: "status" });
  tiles.on("tileerror", () => (problem.textContent = `${host} did not send the map.`));
  const change = ({ target }) => {
    problem.textContent = "";
    if (target.checked) tiles.addTo(map);
    else tiles.remove();
  };
  return [el("label", { class: "tiles" }, el("input", { type: "checkbox", change }), `Load streets from ${host}`), problem];
}
