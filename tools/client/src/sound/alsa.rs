//! Audio output through ALSA, which PipeWire and PulseAudio also support. The library is loaded at
//! run time, so neither building nor starting the game needs it.

use std::ffi::{c_char, c_int, c_long, c_uint, c_ulong, c_void};

use libloading::Library;

const PLAYBACK: c_int = 0;
const SIGNED_16_LITTLE_ENDIAN: c_int = 2;
const INTERLEAVED: c_int = 3;
const LATENCY_US: c_uint = 60_000;
const BLOCK: usize = 512;

type Pcm = *mut c_void;
type Open = unsafe extern "C" fn(*mut Pcm, *const c_char, c_int, c_int) -> c_int;
type SetParams = unsafe extern "C" fn(Pcm, c_int, c_int, c_uint, c_uint, c_int, c_uint) -> c_int;
type Write = unsafe extern "C" fn(Pcm, *const c_void, c_ulong) -> c_long;
type Recover = unsafe extern "C" fn(Pcm, c_int, c_int) -> c_int;
type Close = unsafe extern "C" fn(Pcm) -> c_int;
type Complain =
    extern "C" fn(*const c_char, c_int, *const c_char, c_int, *const c_char, *mut c_void);
type SetComplainer = unsafe extern "C" fn(Complain) -> *const c_void;

/// An error handler that prints nothing. ALSA's default prints many lines if there is no device.
extern "C" fn say_nothing(
    _: *const c_char,
    _: c_int,
    _: *const c_char,
    _: c_int,
    _: *const c_char,
    _: *mut c_void,
) {
}

/// Plays mono audio on this thread, for as long as `fill` returns true.
pub(super) fn play(rate: u32, mut fill: impl FnMut(&mut [f32]) -> bool) -> Result<(), String> {
    let missing = |_| "the ALSA library, libasound.so.2, is not installed".to_owned();
    // SAFETY: the types above match `alsa/pcm.h` and `alsa/error.h`. The library is never unloaded,
    // the handle is used only between opening and closing it, and the buffer passed to each write
    // holds the stated number of frames.
    unsafe {
        let alsa = Box::leak(Box::new(Library::new("libasound.so.2").map_err(missing)?));
        let open = alsa.get::<Open>(b"snd_pcm_open").map_err(missing)?;
        let set_params = alsa.get::<SetParams>(b"snd_pcm_set_params").map_err(missing)?;
        let write = alsa.get::<Write>(b"snd_pcm_writei").map_err(missing)?;
        let recover = alsa.get::<Recover>(b"snd_pcm_recover").map_err(missing)?;
        let close = alsa.get::<Close>(b"snd_pcm_close").map_err(missing)?;
        if let Ok(set) = alsa.get::<SetComplainer>(b"snd_lib_error_set_local") {
            set(say_nothing);
        }

        let mut pcm = std::ptr::null_mut();
        if open(&raw mut pcm, c"default".as_ptr(), PLAYBACK, 0) < 0 {
            return Err("no audio device was found".into());
        }
        let mut status =
            set_params(pcm, SIGNED_16_LITTLE_ENDIAN, INTERLEAVED, 1, rate, 1, LATENCY_US);
        let mut samples = [0.0; BLOCK];
        while status >= 0 && fill(&mut samples) {
            let frames = samples.map(|sample| ((sample * f32::from(i16::MAX)) as i16).to_le());
            let written = write(pcm, frames.as_ptr().cast(), BLOCK as c_ulong);
            if written < 0 {
                status = recover(pcm, written as c_int, 1);
            }
            // ALSA's null device never blocks, so sleep to avoid a busy loop.
            std::thread::sleep(std::time::Duration::from_millis(4));
        }
        close(pcm);
        if status < 0 {
            return Err(format!(
                "the audio device failed: {}",
                std::io::Error::from_raw_os_error(-status)
            ));
        }
    }
    Ok(())
}
