// One sound at a time. A browser without sound stays silent.

/** Seconds. A wave that is cut off clicks. */
const FADE = 0.004;

/** @type {AudioContext | undefined} */
let context;
/** @type {{ source: AudioBufferSourceNode, volume: GainNode } | undefined} */
let playing;

/** Browsers allow sound only from within a tap or after a key. */
export function wake() {
  if ("AudioContext" in window) context ??= new AudioContext();
  if (context?.state !== "running") void context?.resume();
}

/**
 * @param {Float32Array<ArrayBuffer>} samples With none, it only stops the last sound.
 * @param {number} rate
 */
export function play(samples, rate) {
  wake();
  if (!context) return;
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
