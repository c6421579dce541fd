// Every text reaches the page as a text node, so that nothing in the sources can become markup.

/**
 * @template {keyof HTMLElementTagNameMap} K
 * @param {K} tag
 * @param {string} className
 * @param {...(Node | string)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @param {string} text
 * @param {() => unknown} onClick
 */
export function button(text, onClick) {
  const element = make("button", "", text);
  element.type = "button";
  element.addEventListener("click", () => void attempt(onClick));
  return element;
}

/** @param {string} id */
export function byId(id) {
  return /** @type {HTMLElement} */ (document.getElementById(id));
}

/** @param {string} id */
export function field(id) {
  return /** @type {HTMLInputElement} */ (byId(id));
}

/**
 * @param {string} id
 * @param {string} type
 * @param {(event: Event) => unknown} handle
 */
export function on(id, type, handle) {
  byId(id).addEventListener(type, (event) => {
    if (type === "submit") event.preventDefault();
    void attempt(() => handle(event));
  });
}

/**
 * Shows what goes wrong in an action, until the next one.
 * @param {() => unknown} action
 */
export async function attempt(action) {
  const banner = byId("error");
  try {
    await action();
    banner.hidden = true;
  } catch (error) {
    banner.textContent = error instanceof Error ? error.message : String(error);
    banner.hidden = false;
  }
}

/**
 * @template {keyof Api} K
 * @param {K} name
 * @param {object} body
 * @returns {Promise<Api[K]>}
 */
export async function ask(name, body) {
  const response = await fetch(`api/${name}`, { method: "POST", body: JSON.stringify(body) });
  if (!response.ok) throw new Error(await response.text());
  /** @type {unknown} */
  const answer = await response.json();
  return /** @type {Api[K]} */ (answer);
}
