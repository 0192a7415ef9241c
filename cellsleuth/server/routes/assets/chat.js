// The chat beside the report. Both are about one drop, and either can move the other to a new one.

const WIDE = matchMedia("(min-width: 1100px)");

class Chat {
  /** `select` is told the number of a drop that a reply turns to. */
  constructor(parent, api, path, examples, select) {
    Object.assign(this, { api, path, select, id: null, chosen: null, discussed: null });
    this.heading = el("summary", {}, "Ask about this drive");
    this.turns = el("div", { class: "turns", role: "log" });
    this.input = el("input", { "aria-label": "Your question", placeholder: examples[0], autocomplete: "off" });
    this.send = el("button", { class: "primary" }, "Ask");
    const submit = (event) => {
      event.preventDefault();
      if (this.input.value.trim()) this.ask(this.input.value.trim(), true);
    };
    refill(parent, el("details", { open: WIDE.matches && "" }, this.heading, this.turns,
      el("form", { submit }, this.input, this.send),
      el("p", { class: "examples" }, examples.map((example) => button(example, () => this.ask(example), { class: "link" })))));
  }

  follow(drop) {
    this.chosen = drop.number;
    this.heading.textContent = `Ask about drop ${drop.number}`;
  }

  async ask(question, typed = false) {
    if (this.send.disabled) return;
    this.send.disabled = true;
    if (typed) this.input.value = "";
    const answer = el("div", { class: "muted" }, "Working…");
    const turn = this.turns.appendChild(el("div", {}, el("p", { class: "asked" }, question), answer));
    const reveal = () => (this.turns.scrollTop = turn.offsetTop);
    reveal();
    try {
      // As in the terminal, showing a drop makes it the subject of the questions that follow.
      if (this.chosen !== this.discussed) await this.turn(`/show_drop ${this.chosen}`);
      const before = this.chosen, { reply, tool_calls: calls } = await this.turn(question);
      answer.replaceWith(el("div", { class: "reply" }, calls.map(callLine), el("p", {}, reply)));
      if (this.discussed && this.discussed !== before && this.chosen === before) this.select(this.discussed);
    } catch (error) {
      answer.replaceWith(el("p", { class: "problem" }, error.message));
      if (typed) this.input.value ||= question;
    }
    this.send.disabled = false;
    reveal();
  }

  async turn(question) {
    const turn = await this.api.json("POST", this.path, { json: { question, chat_id: this.id } });
    this.id = turn.chat_id;
    // After a list of all drops, the server has none under discussion.
    for (const { name, drop } of turn.tool_calls) this.discussed = drop ?? (name === "diagnose" ? null : this.discussed);
    return turn;
  }
}

const callLine = ({ name, arguments: given }) =>
  el("code", {}, `${name}(${Object.entries(given).map((pair) => pair.join("=")).join(", ")})`);
