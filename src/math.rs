//! Small helpers for vectors. A `Vec2` is always horizontal: its `x` is X and its `y` is Z.

pub(crate) use rapier3d::glamx::{DVec2, Vec2, Vec3Swizzles};
pub(crate) use rapier3d::math::Vector;

/// Adding this rounds a number to an integer, and leaves that in the low bits. Unlike `floor` and
/// `as`, that is one instruction on every processor, and it vectorises.
pub(crate) const ROUNDER: f64 = (3u64 << 51) as f64;

/// The biased exponent of a positive `number`.
#[inline(always)]
pub(crate) fn get_exponent(number: f32) -> u32 {
    number.to_bits() >> (f32::MANTISSA_DIGITS - 1)
}

/// The point at height `y` over `position_xz`.
#[inline]
pub(crate) fn at_height(position_xz: Vec2, y: f32) -> Vector {
    Vector::new(position_xz.x, y, position_xz.y)
}

/// The upward unit normal of a plane with this `gradient`.
#[inline]
pub(crate) fn normal_of(gradient: Vec2) -> Vector {
    at_height(-gradient, 1.0).normalize()
}

/// The gradient of the plane with this upward normal.
#[inline]
pub(crate) fn gradient_of(normal: Vector) -> Vec2 {
    -normal.xz() / normal.y
}

/// `max` as one instruction, with the same answer on every platform for ±0. A NaN `a` gives `b`.
#[inline(always)]
pub(crate) fn fast_max<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}

/// `min` as one instruction, with the same answer on every platform for ±0. A NaN `a` gives `b`.
#[inline(always)]
pub(crate) fn fast_min<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

/// Starts to bring a value into the cache, and does not wait for it. It is only a hint.
#[inline(always)]
pub(crate) fn prefetch<T>(value: &T) {
    #[cfg(target_arch = "x86_64")]
    safe_arch::prefetch_t0(value);
    #[cfg(not(target_arch = "x86_64"))]
    let _ = value;
}
