//! The system's usual audio output.

use std::collections::HashMap;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::thread;

use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, Error, ErrorKind, FromSample, SampleFormat, SizedSample, StreamConfig};
use pinball::Sound;

use super::{ALL, Speaker, Voice, samples};

/// About 10 ms. Some devices' own choice would put a flipper's sound well behind its picture.
const SHORT_BUFFER: BufferSize = BufferSize::Fixed(512);

/// Without an output, or once it fails, this says so in one line and stays silent.
pub struct Device {
    orders: Sender<Order>,
}

enum Order {
    Play(Sound),
    Stop,
    Fail(Error),
    Close,
}

impl Device {
    /// A sound server can be slow to answer, so the device has a thread of its own.
    pub fn open() -> Self {
        let (orders, inbox) = mpsc::channel();
        let failures = orders.clone();
        thread::spawn(move || {
            silence_alsa();
            if let Err(error) = serve(&inbox, &failures) {
                let cause = match error.kind() {
                    ErrorKind::DeviceBusy => "the audio device is busy",
                    ErrorKind::PermissionDenied => "the audio device may not be used",
                    _ => "there is no working audio device",
                };
                eprintln!("pinball: playing without sound, because {cause}");
            }
        });
        Self { orders }
    }

    fn order(&self, order: Order) {
        // After a failure nobody listens, and the player has been told.
        let _ = self.orders.send(order);
    }
}

impl Speaker for Device {
    fn play(&mut self, sound: Sound) {
        self.order(Order::Play(sound));
    }

    fn stop(&mut self) {
        self.order(Order::Stop);
    }
}

impl Drop for Device {
    fn drop(&mut self) {
        self.order(Order::Close);
    }
}

fn serve(inbox: &Receiver<Order>, failures: &Sender<Order>) -> Result<(), Error> {
    let device =
        cpal::default_host().default_output_device().ok_or(ErrorKind::DeviceNotAvailable)?;
    let usual = device.default_output_config()?;
    let rate = usual.sample_rate();
    let mut sounds: HashMap<_, Arc<[f32]>> =
        ALL.into_iter().map(|sound| (sound, samples(sound, rate).into())).collect();
    let voice = Arc::new(Mutex::new(Voice::new(rate)));
    let start = match usual.sample_format() {
        SampleFormat::U8 => start::<u8>,
        SampleFormat::I16 => start::<i16>,
        SampleFormat::U16 => start::<u16>,
        SampleFormat::I24 => start::<cpal::I24>,
        SampleFormat::I32 => start::<i32>,
        _ => start::<f32>,
    };
    let short = StreamConfig { buffer_size: SHORT_BUFFER, ..usual.config() };
    let _stream = start(&device, short, &voice, failures)
        .or_else(|_| start(&device, usual.config(), &voice, failures))?;
    for order in inbox {
        let next = match order {
            Order::Play(sound) => {
                sounds.entry(sound).or_insert_with(|| samples(sound, rate).into()).clone()
            }
            Order::Stop => Arc::default(),
            Order::Fail(error) => return Err(error),
            Order::Close => break,
        };
        voice.lock().expect("a voice does not panic").play(next);
    }
    Ok(())
}

fn start<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    voice: &Arc<Mutex<Voice>>,
    failures: &Sender<Order>,
) -> Result<cpal::Stream, Error> {
    let (voice, failures, channels) = (voice.clone(), failures.clone(), config.channels.into());
    let first_call = std::sync::Once::new();
    let fill = move |buffer: &mut [T], _: &cpal::OutputCallbackInfo| {
        first_call.call_once(silence_alsa);
        let mut voice = voice.lock().expect("a voice does not panic");
        for frame in buffer.chunks_mut(channels) {
            frame.fill(T::from_sample(voice.sample()));
        }
    };
    let fail = move |error: Error| {
        use ErrorKind::{DeviceChanged, RealtimeDenied, Xrun};
        if !matches!(error.kind(), DeviceChanged | RealtimeDenied | Xrun) {
            let _ = failures.send(Order::Fail(error));
        }
    };
    let stream = device.build_output_stream(config, fill, fail, None)?;
    stream.play()?;
    Ok(stream)
}

/// ALSA writes a dozen lines to stderr about a missing card. This holds for the calling thread.
fn silence_alsa() {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}
