//! Taking points out of later searches, without rebuilding the tree.

use super::{BoxTree, Teams};

impl BoxTree {
    /// Hides the points whose rows pass `is_hidden`, until the tree is rebuilt. No search finds a
    /// hidden point, and whole nodes of them cost a search nothing. A hidden point can still look
    /// for [enemies](Self::nearest_enemies) itself.
    pub fn hide(&mut self, is_hidden: impl Fn(u32) -> bool) {
        // Children follow their parent, so going backwards updates them first.
        for index in (0..self.nodes.len()).rev() {
            let node = self.nodes[index];
            if node.second_child != 0 {
                let [first, second] =
                    [index + 1, node.second_child as usize].map(|child| self.nodes[child].teams);
                self.nodes[index].teams = first.union(second);
                continue;
            }
            let points = &mut self.points[node.points[0] as usize..][..node.shown.into()];
            if !points.iter().fold(false, |any, point| any | is_hidden(point.row)) {
                continue;
            }
            let (mut shown, mut teams) = (0, Teams::None);
            for place in 0..points.len() {
                if !is_hidden(points[place].row) {
                    teams = teams.union(Teams::One(points[place].team()));
                    points.swap(shown, place);
                    shown += 1;
                }
            }
            (self.nodes[index].shown, self.nodes[index].teams) = (shown as u8, teams);
        }
    }
}
