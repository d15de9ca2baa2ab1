//! The walk that `--screenshot` plays.

use surefoot::{Error, Input};

use super::Simulation;
use super::buttons::Button::{self, Back, Forward, Jump, Left, Right, Run};
use super::buttons::Buttons;

/// Which buttons are held, and for how many ticks. It ends mid-stride, with the playground in view.
const WALK: [(&[Button], u32); 5] = [
    (&[Back, Run], 115),
    (&[Right, Jump], 20),
    (&[Left], 62),
    (&[Forward], 20),
    (&[Forward, Right], 31),
];

pub fn play(sim: &mut Simulation) -> Result<(), Error> {
    iter_inputs().try_for_each(|input| sim.tick(input))
}

/// The input of each tick.
pub fn iter_inputs() -> impl Iterator<Item = Input> {
    WALK.into_iter().flat_map(|(held, ticks)| {
        let mut buttons = Buttons::default();
        held.iter().for_each(|&button| buttons.set(button, true));
        (0..ticks).map(move |_| buttons.next_input(0.0))
    })
}
