// Finding and making elements. Strings always become text, never markup.

const NOTICE_MS = 9000;
const MOST_NOTICES = 4;

/**
 * @template {typeof HTMLElement} [Kind=typeof HTMLElement]
 * @param {string} id
 * @param {Kind} [kind]
 * @returns {InstanceType<Kind>}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof (kind ?? HTMLElement))) throw new Error(`the page lacks #${id}`);
  return /** @type {InstanceType<Kind>} */ (element);
}

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {...(Node | string)} children
 */
export function make(tag, properties, ...children) {
  const element = document.createElement(tag);
  Object.assign(element, properties);
  element.append(...children);
  return element;
}

/**
 * An error stays until it is dismissed.
 * @param {string} text
 * @param {"warning" | "error"} kind
 */
export function notify(text, kind) {
  const notices = find("notices");
  const shown = [...notices.querySelectorAll("p")];
  if (shown.some((paragraph) => paragraph.textContent === text)) return;
  const dismiss = () => notice.remove();
  const button = make(
    "button",
    { className: "plain", ariaLabel: "Dismiss", onclick: dismiss },
    "×",
  );
  const notice = make("div", { className: `card notice ${kind}` }, make("p", {}, text), button);
  if (shown.length === MOST_NOTICES) notices.firstElementChild?.remove();
  notices.append(notice);
  if (kind === "warning") setTimeout(dismiss, NOTICE_MS);
}
