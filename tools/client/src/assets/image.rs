//! Decoding and scaling images.

use std::io::Cursor;

use egui::{Color32, ColorImage};
use png::{ColorType, Decoder, Transformations};

/// Decodes a PNG whose size has been checked.
pub(super) fn decode(bytes: &[u8]) -> Result<ColorImage, String> {
    let damaged = |error: png::DecodingError| format!("it is damaged: {error}");
    let mut decoder = Decoder::new(Cursor::new(bytes));
    decoder.set_transformations(Transformations::normalize_to_color8());
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().map_err(damaged)?;
    let mut samples = vec![0; reader.output_buffer_size().ok_or("it is too large")?];
    let frame = reader.next_frame(&mut samples).map_err(damaged)?;
    let colour = |pixel: &[u8]| match frame.color_type {
        ColorType::Rgba => Color32::from_rgba_unmultiplied(pixel[0], pixel[1], pixel[2], pixel[3]),
        ColorType::Rgb => Color32::from_rgb(pixel[0], pixel[1], pixel[2]),
        ColorType::GrayscaleAlpha => {
            Color32::from_rgba_unmultiplied(pixel[0], pixel[0], pixel[0], pixel[1])
        }
        ColorType::Grayscale | ColorType::Indexed => Color32::from_gray(pixel[0]),
    };
    let pixels = samples[..frame.buffer_size()].chunks_exact(frame.color_type.samples());
    Ok(ColorImage::new([frame.width as usize, frame.height as usize], pixels.map(colour).collect()))
}

/// Scales an image so that its longer side has `side` pixels. Each is the mean of those it covers.
pub(super) fn fit(image: &ColorImage, side: usize) -> ColorImage {
    let longest = image.width().max(image.height());
    let size = image.resolution().map(|length| (length * side / longest).max(1));
    let covered = |axis: usize, at: usize| {
        let [first, end] = [at, at + 1].map(|it| it * image.resolution()[axis] / size[axis]);
        first..end.max(first + 1)
    };
    let mean = |at: usize| {
        let (columns, rows) = (covered(0, at % size[0]), covered(1, at / size[0]));
        let (mut sums, count) = ([0; 4], columns.len() * rows.len());
        for pixel in rows.flat_map(|y| &image.pixels()[y * image.width()..][columns.clone()]) {
            sums.iter_mut().zip(pixel.to_array()).for_each(|(sum, it)| *sum += usize::from(it));
        }
        let [red, green, blue, alpha] = sums.map(|sum| (sum / count) as u8);
        Color32::from_rgba_premultiplied(red, green, blue, alpha)
    };
    ColorImage::new(size, (0..size[0] * size[1]).map(mean).collect())
}
