//! Storage, sound and the network, as a browser has them.

use std::collections::HashMap;

use anyhow::Result;
use pinball::Sound;
use pinball_scores::messages::PATH;

use super::page;
use crate::online::Network;
use crate::saves::Store;
use crate::sound::{self, Speaker};

const SAMPLE_RATE: u32 = 44_100;

pub struct LocalStorage;

impl Store for LocalStorage {
    fn read(&self, name: &str) -> Result<Option<Vec<u8>>> {
        page::read(name)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        page::write(name, text.as_bytes())
    }

    fn set_aside(&self, name: &str) -> Result<String> {
        let mut number = 1;
        let place = loop {
            let place = format!("{name}.damaged-{number}");
            if page::read(&place)?.is_none() {
                break place;
            }
            number += 1;
        };
        page::write(&place, &page::read(name)?.unwrap_or_default())?;
        page::remove(name)?;
        Ok(place)
    }
}

/// The sounds are made before the game starts, because making one takes longer than a frame.
pub struct WebAudio(HashMap<Sound, Vec<f32>>);

impl WebAudio {
    pub fn new() -> Self {
        Self(sound::ALL.map(|it| (it, sound::samples(it, SAMPLE_RATE))).into())
    }
}

impl Speaker for WebAudio {
    fn play(&mut self, sound: Sound) {
        page::play(self.0.get(&sound).map_or(&[], Vec::as_slice), SAMPLE_RATE);
    }

    fn stop(&mut self) {
        page::play(&[], SAMPLE_RATE);
    }
}

pub struct Fetch;

impl Network for Fetch {
    fn send(&mut self, body: Option<String>) {
        page::send(PATH, &body.unwrap_or_default());
    }

    fn poll(&mut self) -> Option<(u16, Vec<u8>)> {
        page::poll()
    }
}
