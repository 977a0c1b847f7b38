//! The symbols of the galaxy map. Each has a shape of its own, so that none depends on colour.

use std::f32::consts::TAU;

use egui::{Color32, Painter, Pos2, Shape, Stroke, Vec2, vec2};
use phalanx_factions::landmarks::Kind;

use super::knowledge::Sight;
use crate::look::{ACCENT, INSET_BACKGROUND};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(in crate::play) enum Symbol {
    /// The home of the viewer or of an ally.
    Home,
    /// The home of anybody else.
    OtherHome,
    Fleet,
    Prize,
    Target,
    Archive,
    Convoy,
    /// Any other marker.
    Flag,
}

impl Symbol {
    pub(super) fn of(landmark: Kind) -> Self {
        match landmark {
            Kind::Archive => Self::Archive,
            Kind::Convoy => Self::Convoy,
            _ if landmark.is_prize() => Self::Prize,
            _ => Self::Target,
        }
    }

    /// Its colour, unless it takes that of a faction or of a mod's marker.
    pub(super) fn colour(self) -> Color32 {
        match self {
            Self::Home | Self::OtherHome => Color32::WHITE,
            Self::Fleet | Self::Flag => ACCENT,
            Self::Prize => Color32::from_rgb(255, 208, 80),
            Self::Target => Color32::from_rgb(255, 112, 96),
            Self::Archive | Self::Convoy => Color32::from_rgb(112, 224, 208),
        }
    }

    pub(super) fn paint(self, painter: &Painter, at: Pos2, radius: f32, colour: Color32) {
        let point = |x: f32, y: f32| at + vec2(x, y) * radius;
        let fill = |corners: &[(f32, f32)]| {
            let corners = corners.iter().map(|&(x, y)| point(x, y)).collect();
            painter.add(Shape::convex_polygon(corners, colour, Stroke::NONE));
        };
        match self {
            Self::Home => {
                let spoke = |place: u8, reach: f32| {
                    (Vec2::angled((f32::from(place) / 10.0 - 0.25) * TAU) * reach).into()
                };
                for tip in [10, 12, 14, 16, 18] {
                    fill(&[
                        (0.0, 0.0),
                        spoke(tip - 1, 0.45),
                        spoke(tip, 1.0),
                        spoke(tip + 1, 0.45),
                    ]);
                }
            }
            Self::OtherHome => {
                fill(&[(-0.85, -0.6), (0.35, 0.6), (-0.65, 0.6)]);
                fill(&[(0.0, -0.85), (0.6, 0.6), (-0.6, 0.6)]);
                fill(&[(0.85, -0.6), (0.65, 0.6), (-0.35, 0.6)]);
            }
            Self::Fleet => {
                fill(&[(0.0, -1.0), (0.8, 0.95), (0.0, 0.5)]);
                fill(&[(0.0, -1.0), (0.0, 0.5), (-0.8, 0.95)]);
            }
            Self::Prize => {
                fill(&[(-0.5, -0.75), (0.5, -0.75), (0.95, -0.2), (0.0, 0.9), (-0.95, -0.2)]);
                let facet = (0.8, INSET_BACKGROUND.gamma_multiply(0.7));
                painter.line_segment([point(-0.95, -0.2), point(0.95, -0.2)], facet);
            }
            Self::Target => {
                painter.circle_stroke(at, radius * 0.62, (1.4, colour));
                for way in [Vec2::UP, Vec2::RIGHT, Vec2::DOWN, Vec2::LEFT] {
                    painter
                        .line_segment([at + way * radius * 0.25, at + way * radius], (1.4, colour));
                }
            }
            Self::Archive => {
                for y in [-0.75, -0.2, 0.35] {
                    fill(&[(-0.75, y), (0.75, y), (0.75, y + 0.36), (-0.75, y + 0.36)]);
                }
            }
            Self::Convoy => {
                for x in [-0.75, 0.05] {
                    let corners = vec![point(x, -0.7), point(x + 0.65, 0.0), point(x, 0.7)];
                    painter.line(corners, (1.8, colour));
                }
            }
            Self::Flag => {
                fill(&[(-0.6, -0.95), (0.85, -0.4), (-0.6, 0.15)]);
                painter.line_segment([point(-0.6, -0.95), point(-0.6, 0.95)], (1.4, colour));
            }
        }
    }
}

/// Draws a planet as the viewer knows it.
pub(super) fn planet(painter: &Painter, at: Pos2, radius: f32, sight: Sight, colour: Color32) {
    let tint = |share| INSET_BACKGROUND.lerp_to_gamma(colour, share);
    match sight {
        Sight::Seen => {
            painter.circle(at, radius, tint(0.5), (1.5, colour));
            painter.circle_filled(at - Vec2::splat(radius * 0.16), radius * 0.72, tint(0.8));
        }
        Sight::Remembered(_) => {
            painter.circle(at, radius, tint(0.2), (1.5, colour.gamma_multiply(0.6)));
        }
        Sight::Unexplored => {
            let (fill, edge) = (Color32::from_rgb(20, 27, 44), Color32::from_rgb(72, 88, 120));
            painter.circle(at, radius * 0.85, fill, (1.5, edge));
        }
    }
}
