//! How a character yields to others and gets past them.
//!
//! Characters block each other as rigid capsules. One that is stalled by another that also wants to
//! move stops yielding to shallow overlaps. If it is also jammed, by a wall or by an oncoming flow, it
//! squeezes: it becomes narrower across its heading. If that does not break the arch at a door, the
//! one ahead pushes the other aside. Last, it passes through oncoming characters.

use super::context::MoveContext;
use crate::math::{Vec2, Vec3Swizzles, Vector};
use crate::model::MovementState;
use crate::query::Neighbour;

/// A character is stalled if it makes less than this fraction of its move.
const STALL_FRACTION: f32 = 0.3;

/// A squeeze narrows from `SIDESTEP_TIME` until this long after the stall, in seconds.
const SQUEEZE_TIME: f32 = 0.6;

/// The narrowest squeeze, as a fraction of the full width.
const MIN_WIDTH_FRACTION: f32 = 0.6;

/// After this long in a jam, a character passes through oncoming ones, in seconds.
const PASS_TIME: f32 = 1.2;

/// A character is oncoming if the dot product of the two headings is below this.
const ONCOMING_COSINE: f32 = -0.9;

/// A squeezing character does not yield to an overlap of this fraction of the contact distance.
const DEAD_BAND_FRACTION: f32 = 0.1;

/// Of two that are still stuck at their narrowest, the one ahead may overlap the other by this
/// fraction. It exceeds the dead band, so the other gives way.
const INTRUSION_FRACTION: f32 = 0.25;

/// A squeeze ends when no other character is within this multiple of the contact distance.
const RELEASE_FACTOR: f32 = 1.05;

/// For this long after a stall, two characters that meet head-on veer to their right, in seconds.
/// Only a jam prolongs that, as two that walk to one point would otherwise circle it for ever.
const SIDESTEP_TIME: f32 = 0.3;

/// This many oncoming neighbours are a flow. A single one may only be across a common target.
const MIN_FLOW_COUNT: usize = 2;

/// Two characters meet head-on if their headings are within this cosine of the line between them.
const HEAD_ON_COSINE: f32 = 0.95;

impl MoveContext<'_, '_> {
    /// Sets each neighbour's squeeze and existing overlap at the current position.
    pub(super) fn update_neighbours(&mut self) {
        let (position, state) = (self.state.get_position(), &*self.state);
        let progress = (state.squeeze_time - SIDESTEP_TIME) / (SQUEEZE_TIME - SIDESTEP_TIME);
        let width = 1.0 - (1.0 - MIN_WIDTH_FRACTION) * progress.clamp(0.0, 1.0);
        let squeeze = state.heading.perp() * (width.recip() - 1.0).sqrt();
        for neighbour in self.neighbours.iter_mut() {
            let can_squeeze = neighbour.member.heading != Vec2::ZERO
                && neighbour.member.priority == state.priority;
            neighbour.squeeze = if can_squeeze { squeeze } else { Vec2::ZERO };
            let contact = neighbour.find_contact(&self.shape, position);
            neighbour.tolerated_depth = contact.map_or(0.0, |contact| contact.depth);
            if can_pass_through(state, neighbour) {
                neighbour.tolerated_depth = self.shape.radius + neighbour.member.radius;
            } else if can_squeeze
                && is_ahead_of(state, neighbour)
                && state.squeeze_time > SQUEEZE_TIME
            {
                let intrusion = INTRUSION_FRACTION * (self.shape.radius + neighbour.member.radius);
                neighbour.tolerated_depth = neighbour.tolerated_depth.max(intrusion);
            }
        }
    }

    /// How far this character moves out of an overlap of `depth` with `neighbour`, in metres.
    pub(super) fn get_yield_distance(&self, neighbour: &Neighbour, depth: f32) -> f32 {
        if neighbour.member.priority > self.state.priority {
            return depth;
        }
        let is_squeezing = self.state.squeeze_time > 0.0;
        let dead_band = if is_squeezing {
            DEAD_BAND_FRACTION * (self.shape.radius + neighbour.member.radius)
        } else {
            0.0
        };
        if is_squeezing && is_ahead_of(self.state, neighbour)
            || can_pass_through(self.state, neighbour)
        {
            return 0.0;
        }
        // The other character makes the other half of the move.
        (depth - dead_band) / 2.0
    }

    /// `velocity`, turned to the right if a character that comes head-on has just stalled this one.
    #[inline]
    pub(super) fn add_sidestep(&self, velocity: Vec2) -> Vec2 {
        let (state, time) = (&*self.state, self.state.squeeze_time);
        let is_head_on = |neighbour: &Neighbour| {
            let direction = (neighbour.member.position_xz - state.position_xz).normalize_or_zero();
            direction.dot(state.heading) > HEAD_ON_COSINE
                && direction.dot(neighbour.member.heading) < -HEAD_ON_COSINE
        };
        let is_jammed = time > SIDESTEP_TIME + self.dt;
        if time > 0.0
            && (time <= SIDESTEP_TIME.max(self.dt) || is_jammed)
            && self.neighbours.iter().any(is_head_on)
        {
            (velocity + velocity.perp()) * std::f32::consts::FRAC_1_SQRT_2
        } else {
            velocity
        }
    }

    /// Starts, continues or ends a squeeze, after a tick that began at `start` with `desired_velocity`.
    #[inline]
    pub(super) fn update_squeeze(&mut self, start: Vector, desired_velocity: Vec2) {
        if self.neighbours.is_empty() && self.state.squeeze_time == 0.0 {
            return;
        }
        let position = self.state.get_position();
        let is_pressing = |neighbour: &Neighbour| {
            let distance = RELEASE_FACTOR * neighbour.get_contact_distance(&self.shape, position.y);
            neighbour.member.heading != Vec2::ZERO
                && neighbour.member.position_xz.distance(position.xz()) < distance
        };
        let progress = (position - start).xz().dot(desired_velocity);
        let is_stalled = progress < STALL_FRACTION * desired_velocity.length_squared() * self.dt;
        let is_squeezing = desired_velocity != Vec2::ZERO
            && (is_stalled || self.state.squeeze_time > 0.0)
            && self.neighbours.iter().any(is_pressing);
        // Only a wall or an oncoming flow holds a jam. Elsewhere, a squeeze would keep a packed crowd in motion.
        let oncoming =
            self.neighbours.iter().filter(|neighbour| is_oncoming(self.state, neighbour));
        let is_jammed = self.has_hit_wall || oncoming.count() >= MIN_FLOW_COUNT;
        let max_time = if is_jammed { PASS_TIME } else { SIDESTEP_TIME } + self.dt;
        self.state.squeeze_time = if is_squeezing {
            (self.state.squeeze_time + self.dt).min(max_time.max(self.state.squeeze_time))
        } else {
            0.0
        };
    }
}

fn is_oncoming(state: &MovementState, neighbour: &Neighbour) -> bool {
    state.heading.dot(neighbour.member.heading) < ONCOMING_COSINE
}

/// True for exactly one of two moving characters: the one further along their mean heading.
fn is_ahead_of(state: &MovementState, neighbour: &Neighbour) -> bool {
    let offset = state.position_xz - neighbour.member.position_xz;
    neighbour.member.heading != Vec2::ZERO
        && offset.dot(state.heading + neighbour.member.heading) > 0.0
}
/// True once a jam has outlasted the squeeze. Two dense flows have no room to form lanes.
fn can_pass_through(state: &MovementState, neighbour: &Neighbour) -> bool {
    state.squeeze_time > PASS_TIME
        && neighbour.member.priority == state.priority
        && is_oncoming(state, neighbour)
}
