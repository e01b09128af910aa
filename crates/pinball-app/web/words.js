// The page's own words. An element names its text with data-say, and its label with data-label.

/** @type {Record<string, [english: string, german: string]>} */
const WORDS = {
  game: ["Moonshot pinball", "Moonshot-Flipper"],
  name: ["Your name", "Dein Name"],
  advice: ["F1 shows the keys, and F9 the scores.", "F1 zeigt die Tasten und F9 die Bestenliste."],
  watch: ["Watch a recording", "Aufnahme ansehen"],
  tooLarge: ["A recording may have up to 64 MB.", "Eine Aufnahme darf höchstens 64 MB groß sein."],
  loading: ["Loading.", "Wird geladen."],
  slow: [
    "If nothing happens, check the connection and reload.",
    "Wenn nichts geschieht, prüfe die Verbindung und lade die Seite neu.",
  ],
  reload: ["Reload", "Neu laden"],
  noWebGl: [
    "The game needs WebGL, which this browser lacks or has turned off.",
    "Das Spiel braucht WebGL, das in diesem Browser fehlt oder ausgeschaltet ist.",
  ],
  noWebAssembly: [
    "The game needs WebAssembly, which this browser lacks or has turned off.",
    "Das Spiel braucht WebAssembly, das in diesem Browser fehlt oder ausgeschaltet ist.",
  ],
  noDownload: ["The game could not be downloaded.", "Das Spiel konnte nicht geladen werden."],
  stopped: ["The game has stopped.", "Das Spiel wurde abgebrochen."],
};

const root = document.documentElement;

export const prefersGerman = () => /^de\b/i.test(navigator.language);

/** @param {boolean} isGerman */
export function speak(isGerman) {
  root.lang = isGerman ? "de" : "en";
  for (const element of document.querySelectorAll("[data-say], [data-label]")) {
    const { say, label } = /** @type {HTMLElement} */ (element).dataset;
    if (say) element.textContent = WORDS[say][Number(isGerman)];
    if (label) element.setAttribute("aria-label", WORDS[label][Number(isGerman)]);
  }
}

/** @type {(id: string, words: string) => void} */
export function say(id, words) {
  document.getElementById(id)?.setAttribute("data-say", words);
  speak(root.lang === "de");
}
