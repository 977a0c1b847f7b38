//! Safe wrappers for the few OpenGL objects that the renderer needs.
//!
//! Every `unsafe` block relies on the same facts: eframe calls this code only on the thread whose
//! context is current, every object was created in that context, and no object is deleted before
//! the context is.

use std::mem::offset_of;

use eframe::glow::{self, HasContext};

use super::Sprite;

const COMMON: &str = include_str!("shaders/common.glsl");

pub(super) struct Program(glow::Program);

impl Program {
    pub(super) fn link(gl: &glow::Context, vertex: &str, fragment: &str) -> Result<Self, String> {
        let version = gl.version();
        let header = match (version.is_embedded, (version.major, version.minor)) {
            (true, (3.., _)) => "#version 300 es\nprecision highp float;\n",
            (false, number) if number >= (3, 3) => "#version 330 core\n",
            (_, (major, minor)) => return Err(format!("this driver has only {major}.{minor}")),
        };
        // SAFETY: see the module's doc.
        unsafe {
            let program = gl.create_program()?;
            for (kind, text) in [(glow::VERTEX_SHADER, vertex), (glow::FRAGMENT_SHADER, fragment)] {
                let shader = gl.create_shader(kind)?;
                gl.shader_source(shader, &[header, COMMON, text].concat());
                gl.compile_shader(shader);
                if !gl.get_shader_compile_status(shader) {
                    return Err(gl.get_shader_info_log(shader));
                }
                gl.attach_shader(program, shader);
            }
            gl.link_program(program);
            if !gl.get_program_link_status(program) {
                return Err(gl.get_program_info_log(program));
            }
            Ok(Self(program))
        }
    }

    /// Selects this program for the following draw calls. It relies on egui having left
    /// premultiplied blending enabled and texture unit 0 active.
    pub(super) fn begin(
        &self,
        gl: &glow::Context,
        texture: &Texture,
        uniforms: &[(&str, [f32; 4])],
    ) {
        // SAFETY: see the module's doc.
        unsafe {
            gl.use_program(Some(self.0));
            gl.bind_texture(glow::TEXTURE_2D, Some(texture.0));
            for (name, value) in uniforms {
                gl.uniform_4_f32_slice(gl.get_uniform_location(self.0, name).as_ref(), value);
            }
        }
    }
}

pub(super) struct Texture(glow::Texture);

impl Texture {
    pub(super) fn new(gl: &glow::Context) -> Result<Self, String> {
        // SAFETY: see the module's doc.
        unsafe { gl.create_texture().map(Self) }
    }

    /// Uploads a square, tiling image.
    pub(super) fn fill(&self, gl: &glow::Context, side: usize, pixels: &[[u8; 4]], shrinks: bool) {
        assert_eq!(pixels.len(), side * side);
        let (side, data) = (side as i32, glow::PixelUnpackData::Slice(Some(pixels.as_flattened())));
        let (target, format) = (glow::TEXTURE_2D, glow::RGBA);
        let filter = if shrinks { glow::LINEAR_MIPMAP_LINEAR } else { glow::LINEAR };
        // SAFETY: see the module's doc. The driver reads `side * side` pixels, which the assertion
        // above checked.
        unsafe {
            gl.bind_texture(target, Some(self.0));
            gl.tex_image_2d(
                target,
                0,
                format as i32,
                side,
                side,
                0,
                format,
                glow::UNSIGNED_BYTE,
                data,
            );
            gl.tex_parameter_i32(target, glow::TEXTURE_MIN_FILTER, filter as i32);
            if shrinks {
                gl.generate_mipmap(target);
            }
        }
    }
}

/// A GPU buffer of sprites, each drawn as an instance of one quad.
pub(super) struct Batch {
    layout: glow::VertexArray,
    buffer: glow::Buffer,
    count: i32,
}

impl Batch {
    pub(super) fn new(gl: &glow::Context) -> Result<Self, String> {
        let attributes = [
            (4, glow::FLOAT, false, offset_of!(Sprite, from)),
            (4, glow::BYTE, true, offset_of!(Sprite, facing)),
            (1, glow::FLOAT, false, offset_of!(Sprite, radius)),
            (4, glow::UNSIGNED_BYTE, true, offset_of!(Sprite, colour)),
            (1, glow::UNSIGNED_SHORT, false, offset_of!(Sprite, shape)),
            (2, glow::UNSIGNED_BYTE, false, offset_of!(Sprite, health)),
        ];
        let stride = size_of::<Sprite>() as i32;
        // SAFETY: see the module's doc. Each attribute lies inside one sprite.
        unsafe {
            let (layout, buffer) = (gl.create_vertex_array()?, gl.create_buffer()?);
            gl.bind_vertex_array(Some(layout));
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(buffer));
            for (place, (size, kind, is_scaled, offset)) in (0..).zip(attributes) {
                gl.enable_vertex_attrib_array(place);
                gl.vertex_attrib_pointer_f32(place, size, kind, is_scaled, stride, offset as i32);
                gl.vertex_attrib_divisor(place, 1);
            }
            Ok(Self { layout, buffer, count: 0 })
        }
    }

    /// Uploads the sprites. The buffer always holds at least one sprite, which
    /// [`draw_one_quad`](Self::draw_one_quad) relies on.
    pub(super) fn fill(&mut self, gl: &glow::Context, sprites: &[Sprite]) {
        self.count = sprites.len() as i32;
        let blank = [Sprite::default()];
        let bytes = bytemuck::cast_slice(if sprites.is_empty() { &blank } else { sprites });
        // SAFETY: see the module's doc.
        unsafe {
            gl.bind_buffer(glow::ARRAY_BUFFER, Some(self.buffer));
            gl.buffer_data_u8_slice(glow::ARRAY_BUFFER, bytes, glow::STREAM_DRAW);
        }
    }

    pub(super) fn draw(&self, gl: &glow::Context) {
        self.draw_quads(gl, self.count);
    }

    /// Draws one quad, for a program that reads no sprite data. The batch must have been filled.
    pub(super) fn draw_one_quad(&self, gl: &glow::Context) {
        self.draw_quads(gl, 1);
    }

    fn draw_quads(&self, gl: &glow::Context, count: i32) {
        // SAFETY: see the module's doc. The buffer holds at least `count` sprites.
        unsafe {
            gl.bind_vertex_array(Some(self.layout));
            gl.draw_arrays_instanced(glow::TRIANGLE_STRIP, 0, 4, count);
        }
    }
}
