// The form that asks for the server's token. It stays up until the server accepts one.

import { element, write } from "./hud.js";

export class TokenForm {
  /** The last one that was submitted. */
  token;

  constructor(submitted) {
    element("token-form").addEventListener("submit", (event) => {
      event.preventDefault();
      this.token = element("token").value;
      this.#mark(false);
      submitted();
    });
  }

  get open() {
    return !element("token-form").hidden;
  }

  /** The server has refused `token`. */
  ask() {
    element("token-form").hidden = false;
    this.#mark(this.token !== undefined);
    element("token").focus();
    element("token").select();
  }

  close() {
    element("token-form").hidden = true;
  }

  #mark(wrong) {
    write("token-error", wrong ? "That token is wrong. Try again." : "");
    element("token").setAttribute("aria-invalid", wrong);
  }
}
