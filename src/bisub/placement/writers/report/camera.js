// Pans and zooms an SVG by its view box, with a mouse, a wheel or two fingers.

class Camera {
  static CLOSEST = 40;

  // `onChange` gets the box, and the drawing's units in one pixel of the screen.
  constructor(element, home, onChange) {
    Object.assign(this, { element, home, onChange, box: home, pointers: new Map() });
    element.addEventListener("wheel", (event) => this.wheel(event), { passive: false });
    element.addEventListener("pointerdown", (event) => this.pointers.set(event.pointerId, event));
    element.addEventListener("dblclick", (event) => this.zoom(2, event));
    window.addEventListener("pointermove", (event) => this.drag(event));
    for (const name of ["pointerup", "pointercancel"]) {
      window.addEventListener(name, (event) => this.pointers.delete(event.pointerId));
    }
    new ResizeObserver(() => this.show(this.box)).observe(element);
  }

  get pixel() {
    const { width, height } = this.element.getBoundingClientRect();
    return Math.max(this.box[2] / (width || 1), this.box[3] / (height || 1));
  }

  show(box = this.home) {
    this.box = box;
    this.element.setAttribute("viewBox", box.join(" "));
    this.onChange(box, this.pixel);
  }

  lookAt([x, y, width, height]) {
    const [, , fullWidth, fullHeight] = this.home;
    const needed = 1.6 * Math.max(width / fullWidth, height / fullHeight);
    const share = Math.min(1, Math.max(0.25, needed));
    const [wide, tall] = [share * fullWidth, share * fullHeight];
    this.show([x + (width - wide) / 2, y + (height - tall) / 2, wide, tall]);
  }

  // Keeps the point under the pointer, or else the middle, where it is.
  zoom(factor, pointer) {
    const [x, y, width, height] = this.box;
    if (width / factor >= this.home[2]) return this.show();
    const shrink = Math.max(1 / factor, this.home[2] / Camera.CLOSEST / width);
    const toDrawing = this.element.getScreenCTM().inverse();
    const pivot = pointer
      ? new DOMPoint(pointer.clientX, pointer.clientY).matrixTransform(toDrawing)
      : { x: x + width / 2, y: y + height / 2 };
    const corner = [pivot.x + (x - pivot.x) * shrink, pivot.y + (y - pivot.y) * shrink];
    this.show([...corner, width * shrink, height * shrink]);
  }

  wheel(event) {
    // With the whole floor in view, scrolling down moves the page.
    if (event.deltaY >= 0 && this.box === this.home) return;
    event.preventDefault();
    this.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), event);
  }

  drag(event) {
    const last = this.pointers.get(event.pointerId);
    if (!last) return;
    this.pointers.set(event.pointerId, event);
    const other = [...this.pointers.values()].find((pointer) => pointer !== event);
    if (other) {
      const apart = (one) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY);
      return this.zoom(apart(event) / apart(last) || 1, other);
    }
    const [x, y, ...size] = this.box;
    const [right, down] = [event.clientX - last.clientX, event.clientY - last.clientY];
    this.show([x - right * this.pixel, y - down * this.pixel, ...size]);
  }
}
