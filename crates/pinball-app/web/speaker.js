// One sound at a time. A browser without sound stays silent.

/** Seconds. A wave that is cut off clicks. */
const FADE = 0.004;

/** @type {AudioContext | undefined} */
let context;
/** @type {{ source: AudioBufferSourceNode, volume: GainNode } | undefined} */
let playing;

/**
 * @param {Float32Array<ArrayBuffer>} samples With none, it only stops the last sound.
 * @param {number} rate
 */
export function play(samples, rate) {
  if (!("AudioContext" in window)) return;
  // Browsers allow sound only after a key press, and the first sound follows one.
  context ??= new AudioContext();
  if (context.state === "suspended") void context.resume();
  const start = context.currentTime + FADE;
  playing?.volume.gain.setValueAtTime(1, context.currentTime).linearRampToValueAtTime(0, start);
  playing?.source.stop(start);
  playing = undefined;
  if (samples.length === 0) return;

  const buffer = context.createBuffer(1, samples.length, rate);
  buffer.copyToChannel(samples, 0);
  playing = {
    source: new AudioBufferSourceNode(context, { buffer }),
    volume: context.createGain(),
  };
  playing.source.connect(playing.volume).connect(context.destination);
  playing.source.start(start);
}
