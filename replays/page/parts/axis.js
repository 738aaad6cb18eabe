// The ground's columns, or its rows, in pixels.

export class Axis {
  /**
   * Cells `first` to `last` lie in the middle of `pixels`. Each is `plain` pixels across, but for
   * those that `wide` maps to a size.
   */
  constructor([first, last], pixels, plain, wide = new Map()) {
    Object.assign(this, { first, pixels, plain, wide, start: 0 });
    this.start = (pixels - this.edgeOf(last + 1)) / 2;
  }

  sizeOf(cell) {
    return this.wide.get(cell) ?? this.plain;
  }

  /** Where a cell begins. */
  edgeOf(cell) {
    let edge = this.start + (cell - this.first) * this.plain;
    for (const [other, size] of this.wide) if (other < cell) edge += size - this.plain;
    return edge;
  }

  middleOf(cell) {
    return this.edgeOf(cell) + this.sizeOf(cell) / 2;
  }

  cellAt(pixel) {
    let cell = this.first - Math.ceil(this.start / this.plain);
    while (this.edgeOf(cell + 1) <= pixel) cell++;
    return cell;
  }

  /** The edges that are in view. */
  get edges() {
    const [first, last] = [this.cellAt(0), this.cellAt(this.pixels)];
    return Array.from({ length: last - first }, (_, place) => this.edgeOf(first + place + 1));
  }
}
