//! Reads and decodes assets in the background, and keeps the results within a budget.

use std::collections::BTreeMap;
use std::sync::Arc;

use egui::{ColorImage, Context, TextureFilter, TextureHandle, TextureOptions};
use phalanx_mods::assets::{Translation, check_asset};
use phalanx_sim::Asset;
use phalanx_space_war::mods::assets as store;

use super::{audio, image};
use crate::job::Job;
use crate::sound::Clip;

const MAX_JOBS: usize = 3;
/// Past this much decoded data, what has not been used lately is dropped, and nothing more is
/// decoded until there is room.
const MAX_BYTES: usize = 512 << 20;
const UNUSED_AFTER_SECONDS: f64 = 5.0;

#[derive(Default)]
pub(super) struct Loader {
    slots: BTreeMap<(Asset, Form), Slot>,
    jobs: usize,
    bytes: usize,
    now: f64,
}

/// What an asset is decoded into.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Form {
    Texture,
    /// An image that fits a square of this many pixels.
    Hull(usize),
    Clip,
    Translation,
}

struct Slot {
    status: Status,
    used_at: f64,
    bytes: usize,
}

enum Status {
    /// The job gives `None` if the file is not on this machine. The number is the count of
    /// [arrivals](store::arrivals) from before it looked.
    Decoding(Job<Option<Decoded>>, u64),
    Missing(u64),
    Refused,
    Ready(Decoded),
}

enum Decoded {
    Image(Arc<ColorImage>),
    Texture(TextureHandle),
    Clip(Clip),
    Translation(Arc<Translation>),
}

impl Loader {
    pub(super) fn texture(
        &mut self,
        ctx: &Context,
        name: &str,
        asset: &Asset,
    ) -> Option<TextureHandle> {
        let decoded = self.get(name, asset, Form::Texture)?;
        if let Decoded::Image(image) = decoded {
            let options = TextureOptions::LINEAR.with_mipmap_mode(Some(TextureFilter::Linear));
            *decoded = Decoded::Texture(ctx.load_texture(name, image.clone(), options));
        }
        if let Decoded::Texture(texture) = decoded { Some(texture.clone()) } else { None }
    }

    pub(super) fn hull(
        &mut self,
        name: &str,
        asset: &Asset,
        side: usize,
    ) -> Option<Arc<ColorImage>> {
        let Decoded::Image(image) = self.get(name, asset, Form::Hull(side))? else { return None };
        Some(image.clone())
    }

    pub(super) fn clip(&mut self, name: &str, asset: &Asset) -> Option<Clip> {
        let Decoded::Clip(clip) = self.get(name, asset, Form::Clip)? else { return None };
        Some(clip.clone())
    }

    pub(super) fn translation(&mut self, name: &str, asset: &Asset) -> Option<Arc<Translation>> {
        let Decoded::Translation(it) = self.get(name, asset, Form::Translation)? else {
            return None;
        };
        Some(it.clone())
    }

    /// Whether a sound is not on this machine or cannot be decoded, as far as is known.
    pub(super) fn lacks_clip(&self, asset: &Asset) -> bool {
        let slot = self.slots.get(&(asset.clone(), Form::Clip));
        slot.is_some_and(|slot| matches!(slot.status, Status::Missing(_) | Status::Refused))
    }

    /// Takes the results of the jobs that have finished.
    pub(super) fn poll(&mut self, now: f64) {
        self.now = now;
        for slot in self.slots.values_mut() {
            let Status::Decoding(job, arrivals) = &slot.status else { continue };
            slot.status = match job.poll() {
                None => continue,
                Some(Ok(None)) => Status::Missing(*arrivals),
                Some(Ok(Some(decoded))) => {
                    slot.bytes = decoded.bytes();
                    Status::Ready(decoded)
                }
                Some(Err(why)) => {
                    tracing::warn!("{why}");
                    Status::Refused
                }
            };
            (self.jobs, self.bytes) = (self.jobs - 1, self.bytes + slot.bytes);
        }
        if self.bytes > MAX_BYTES {
            self.slots.retain(|_, it| it.bytes == 0 || now < it.used_at + UNUSED_AFTER_SECONDS);
            self.bytes = self.slots.values().map(|slot| slot.bytes).sum();
        }
    }

    fn get(&mut self, name: &str, asset: &Asset, form: Form) -> Option<&mut Decoded> {
        let (key, arrivals) = ((asset.clone(), form), store::arrivals());
        let is_due = self.slots.get(&key).is_none_or(
            |slot| matches!(slot.status, Status::Missing(before) if before != arrivals),
        );
        if is_due && self.jobs < MAX_JOBS && self.bytes <= MAX_BYTES {
            let (name, asset) = (name.to_owned(), asset.clone());
            let job = Job::start(move || {
                let decoded = store::read(&asset).map(|bytes| decode(&name, &bytes, form));
                let name = phalanx_text::escape(&name);
                decoded.transpose().map_err(|why| format!("the asset {name} is refused: {why}"))
            });
            let status = Status::Decoding(job, arrivals);
            self.slots.insert(key.clone(), Slot { status, used_at: self.now, bytes: 0 });
            self.jobs += 1;
        }
        let slot = self.slots.get_mut(&key)?;
        slot.used_at = self.now;
        if let Status::Ready(decoded) = &mut slot.status { Some(decoded) } else { None }
    }
}

impl Decoded {
    fn bytes(&self) -> usize {
        match self {
            Self::Image(image) => size_of_val(image.pixels()),
            Self::Texture(texture) => texture.byte_size(),
            Self::Clip(clip) => size_of_val(&clip[..]),
            Self::Translation(_) => 256 << 10,
        }
    }
}

fn decode(name: &str, bytes: &[u8], form: Form) -> Result<Decoded, String> {
    check_asset(name, bytes)?;
    Ok(match form {
        Form::Texture => Decoded::Image(image::decode(bytes)?.into()),
        Form::Hull(side) => Decoded::Image(image::fit(&image::decode(bytes)?, side).into()),
        Form::Clip => Decoded::Clip(audio::decode(name, bytes)?),
        Form::Translation => {
            let parsed = Translation::parse(bytes, name).map_err(|it| it.cause().to_owned())?;
            Decoded::Translation(parsed.into())
        }
    })
}
