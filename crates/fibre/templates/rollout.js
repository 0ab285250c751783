/** The slider of a rollout, with its chart and its table. `Phasing` in report/rollout.rs wrote the data. */
class Rollout {
  constructor(phasing, onChange) {
    Object.assign(this, phasing, { onChange, slider: document.getElementById("phase") });
    this.slider.addEventListener("input", () => this.show(this.slider.valueAsNumber));
    addEventListener("click", (click) => {
      const row = click.target.closest?.("tr[data-phase]");
      if (!row) return;
      this.show(Number(row.dataset.phase));
      this.slider.focus({ preventScroll: true });
      document.getElementById("map").scrollIntoView({ block: "nearest" });
    });
    this.mark(this.words.length);
  }

  get isWhole() { return this.phase === this.words.length; }

  mark(phase) {
    this.slider.value = this.phase = phase;
    this.slider.ariaValueText = document.getElementById("phase-words").textContent = this.words[phase - 1];
    for (const marks of ["#curve circle", "tr[data-phase]"]) {
      document.querySelectorAll(marks).forEach((mark, index) => mark.classList.toggle("now", index + 1 === phase));
    }
  }

  show(phase) {
    this.mark(phase);
    this.onChange();
  }

  isLater(site) { return this.sites[site] > this.phase; }

  /** When a site comes, and what it adds. */
  about(site) {
    const phase = this.sites[site], [place, added] = this.steps[site];
    if (!place) return phase ? [`It gets its first cable in phase ${phase}.`] : [];
    return [`It comes in phase ${phase}, as number ${grouped(place)} of the build order, and adds ${`${grouped(added)}\u00a0${this.currency}`.trim()}.`];
  }
}
