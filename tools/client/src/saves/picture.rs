//! The picture of a save, which is a small PNG.

use std::io::Cursor;

use egui::ColorImage;
use png::{BitDepth, ColorType, Decoder, Encoder};

const SIZE: [usize; 2] = [480, 270];
pub(super) const CAPTURE_SIZE: [usize; 2] = [2 * SIZE[0], 2 * SIZE[1]];
/// The longest side of a picture that is decoded. It leaves room for a later release's pictures.
const MAX_SIDE: u32 = 1024;

/// A copy of the view, of [`CAPTURE_SIZE`], with the top row first.
pub(super) struct Capture {
    pub(super) rgba: Vec<u8>,
}

impl Capture {
    /// Each pixel of the picture is the mean of four, so that small ships do not vanish.
    pub(super) fn to_png(&self) -> Option<Vec<u8>> {
        let ([width, height], row) = (SIZE, 4 * CAPTURE_SIZE[0]);
        let sample = |at: usize| {
            let (pixel, channel) = (at / 3, at % 3);
            let corner = pixel / width * 2 * row + pixel % width * 8 + channel;
            let four = [0, 4, row, row + 4].map(|offset| u16::from(self.rgba[corner + offset]));
            (four.iter().sum::<u16>() / 4) as u8
        };
        let mut png = Vec::new();
        let mut encoder = Encoder::new(&mut png, width as u32, height as u32);
        encoder.set_color(ColorType::Rgb);
        let mut writer = encoder.write_header().ok()?;
        writer.write_image_data(&Vec::from_iter((0..3 * width * height).map(sample))).ok()?;
        writer.finish().ok().map(|()| png)
    }
}

/// Decodes a picture from any save. Returns `None` if it is damaged, large or of another kind.
pub(super) fn decode(png: &[u8]) -> Option<ColorImage> {
    let mut decoder = Decoder::new(Cursor::new(png));
    decoder.set_ignore_text_chunk(true);
    decoder.set_ignore_iccp_chunk(true);
    let mut reader = decoder.read_info().ok()?;
    let (width, height) = reader.info().size();
    if width.max(height) > MAX_SIDE
        || reader.output_color_type() != (ColorType::Rgb, BitDepth::Eight)
    {
        return None;
    }
    let mut rgb = vec![0; reader.output_buffer_size()?];
    let frame = reader.next_frame(&mut rgb).ok()?;
    let size = [frame.width as usize, frame.height as usize];
    Some(ColorImage::from_rgb(size, &rgb[..frame.buffer_size()]))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_picture_comes_back_and_a_cut_or_huge_one_is_left_out() {
        let rgba = [10, 20, 30, 255, 30, 40, 50, 255].repeat(CAPTURE_SIZE[0] * CAPTURE_SIZE[1] / 2);
        let png = Capture { rgba }.to_png().unwrap();
        let picture = decode(&png).unwrap();
        assert_eq!(picture.resolution(), SIZE);
        assert!(picture.pixels().iter().all(|it| it.to_array() == [20, 30, 40, 255]));
        assert!(decode(&png[..png.len() / 2]).is_none());

        let mut huge = Vec::new();
        let mut encoder = Encoder::new(&mut huge, 40_000, 1);
        encoder.set_color(ColorType::Rgb);
        encoder.write_header().unwrap().write_image_data(&[0; 120_000]).unwrap();
        assert!(decode(&huge).is_none());
    }
}
