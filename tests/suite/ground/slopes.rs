//! Slopes on either side of the limit, at every bearing.

use surefoot::{Diagonal, Footing, Input, Settings, SlopeSpeed, Terrain, Vector};

use crate::support::*;

/// The highest walkable ground at the foot of a ramp. Off the grid's axes, that is part of the way up.
fn find_max_walkable_y(terrain: &Terrain, max_slope: f32) -> f32 {
    let triangles = oracle::collect_triangles(terrain, &terrain.samples_around(0.0, 0.0, 100.0));
    let walkable =
        triangles.iter().filter(|triangle| triangle.normal().unwrap().y >= max_slope.cos());
    find_max(walkable.map(|triangle| triangle.local_aabb().maxs.y))
}

#[test]
fn ground_up_to_the_limit_is_walked_at_full_speed_in_every_direction() {
    for (degrees, bearing) in [0.0, 20.0, 44.0, 45.0]
        .into_iter()
        .flat_map(|degrees| BEARINGS.map(|bearing| (degrees, bearing)))
    {
        let mut game = Game::new(create_incline(degrees, bearing)).with_player_at(Vector::ZERO);
        for direction in (0..12).map(|rotation| get_direction(rotation as f32 * 30.0)) {
            let (start, trajectory) = (game.get_feet(), game.run_walk(0.5, direction * 6.0));
            assert!(
                (trajectory.get_end() - start - direction * 3.0).with_y(0.0).length() < 1e-4,
                "{degrees}° at {bearing}°"
            );
            assert!(
                trajectory.is_always_grounded()
                    && trajectory.count_ticks(|tick| tick.step.blocked.is_some()) == 0
            );
        }
        let (start, normal) = (
            game.get_feet(),
            (Vector::Y - get_direction(bearing) * get_gradient(degrees)).normalize(),
        );
        assert_eq!(game.run_idle(2.0).find_max(|feet| feet.distance(start)), 0.0);
        assert!(
            matches!(game.player.footing(), Footing::Grounded { normal: actual } if actual.distance(normal) < 1e-4)
        );
    }
}

#[test]
fn no_walk_or_series_of_jumps_climbs_steeper_ground() {
    for (limit, degrees, rate) in [
        (45.0, 46.0, 60.0),
        (45.0, 60.0, 30.0),
        (45.0, 80.0, 240.0),
        (30.0, 31.0, 60.0),
        (60.0, 63.0, 144.0),
    ] {
        let settings = Settings { max_slope: f32::to_radians(limit), ..Settings::default() };
        let apex = settings.jump_speed.powi(2) / (2.0 * settings.gravity);
        for bearing in BEARINGS {
            let mut game = Game::new(create_ramp(degrees, bearing))
                .with_settings(settings)
                .with_tick_rate(rate);
            let max = find_max_walkable_y(&game.terrain, settings.max_slope)
                + settings.step_height
                + 0.011;
            for (angle, period, jumps) in [
                (0.0, 9999, false),
                (80.0, 9999, false),
                (60.0, 7, false),
                (0.0, 9999, true),
                (70.0, 11, true),
            ] {
                game = game.with_player_at(get_direction(bearing) * -1.5);
                let side =
                    |tick: usize| if (tick / period).is_multiple_of(2) { angle } else { -angle };
                let trajectory = game.run_inputs(5.0, |tick| {
                    Input::walk(get_direction(bearing + side(tick)) * 5.0)
                        .jump(jumps && tick % 2 == 0)
                });
                let max = if jumps { max + apex } else { max };
                assert!(
                    trajectory.get_max_y() <= max,
                    "{degrees}° at {bearing}°, {angle}°: {} > {max}",
                    trajectory.get_max_y()
                );
            }
        }
    }
}

#[test]
fn pushing_at_a_cliff_is_still_and_reports_its_normal() {
    for degrees in [46.0, 55.0, 70.0, 85.0] {
        let mut game = Game::new(create_ramp(degrees, 0.0)).with_player_at([-1.0, 0.0, 0.1]);
        game.run_walk(1.0, Vector::X * 4.0);
        let (trajectory, normal) = (
            game.run_walk(1.0, Vector::X * 4.0),
            Vector::new(-get_gradient(degrees), 1.0, 0.0).normalize(),
        );
        assert!(trajectory.get_max_displacement() < 1e-4 && trajectory.is_always_grounded());
        assert!(trajectory.0.iter().all(|tick| tick.step.blocked.unwrap().distance(normal) < 1e-3));
    }
}

#[test]
fn a_character_glides_along_the_foot_of_a_cliff() {
    for (degrees, bearing) in [50.0, 60.0, 70.0]
        .into_iter()
        .flat_map(|degrees| BEARINGS.map(|bearing| (degrees, bearing)))
    {
        let mut game =
            Game::new(create_ramp(degrees, bearing)).with_player_at(get_direction(bearing) * -1.0);
        let (velocity, along) =
            (get_direction(bearing + 60.0) * 4.0, get_direction(bearing + 90.0));
        let start = game.run_walk(1.0, velocity).get_end();
        let trajectory = game.run_walk(5.0, velocity);
        let speed_ratio = (trajectory.get_end() - start).dot(along) / (5.0 * velocity.dot(along));
        assert!(
            (0.9..1.05).contains(&speed_ratio),
            "{degrees}° at {bearing}° keeps {speed_ratio} of the speed"
        );
    }
}

#[test]
fn a_cliff_face_cannot_be_crossed_while_the_path_below_falls_away() {
    let floor_height = |z: f32| -z.max(0.0) * get_gradient(30.0);
    let mut game = Game::new(create_terrain(161, 0.5, |x, z| {
        floor_height(z) + x.max(0.0) * get_gradient(50.0)
    }))
    .with_player_at([-1.0, 0.0, -5.0]);
    let trajectory = game.run_walk(8.0, get_direction(60.0) * 4.0);
    assert!(trajectory.get_end().z > 15.0);
    assert!(
        trajectory.find_max(|feet| feet.y - floor_height(feet.z)) < 0.45,
        "{}",
        trajectory.find_max(|feet| feet.y - floor_height(feet.z))
    );
}

#[test]
fn a_slide_accelerates_along_the_slope() {
    for (degrees, bearing, rate) in [(50.0, 0.0, 60.0), (60.0, 200.0, 30.0), (75.0, 45.0, 240.0)] {
        let mut game = Game::new(create_incline(degrees, bearing))
            .with_tick_rate(rate)
            .with_player_at(Vector::ZERO);
        let (start, speed) = (game.get_feet(), game.player.velocity().length());
        let trajectory = game.run_idle(1.0);
        let acceleration = 9.81 * f32::to_radians(degrees).sin();
        assert_near(trajectory.get_end().distance(start), speed + acceleration / 2.0, 0.02);
        assert_near(game.player.velocity().length(), speed + acceleration, 0.02);
        assert!(
            trajectory
                .0
                .iter()
                .all(|tick| matches!(tick.player.footing(), Footing::Sliding { .. }))
        );
    }
}

#[test]
fn terraces_below_the_step_height_are_walked_and_taller_ones_are_not() {
    for (riser, speed) in [(0.2, 1.0), (0.28, 4.0), (0.28, 12.0), (0.33, 1.0), (0.33, 12.0)] {
        let mut game =
            Game::new(create_terrain(401, 0.1, |x, _| (x + 0.05).floor().max(0.0) * riser))
                .with_player_at(Vector::ZERO);
        let up = game.run_walk(12.0 / speed, Vector::X * speed);
        assert_near(up.get_end().x, if riser < 0.3 { 12.0 } else { 0.9 }, 0.2);
        assert!(
            up.is_always_grounded()
                && game.run_walk(12.0 / speed, Vector::X * -speed).is_always_grounded()
        );
    }
}

#[test]
fn speed_can_be_measured_along_the_surface() {
    let settings = Settings { slope_speed: SlopeSpeed::AlongSurface, ..Settings::default() };
    let mut game =
        Game::new(create_incline(40.0, 17.0)).with_settings(settings).with_player_at(Vector::ZERO);
    for bearing in BEARINGS {
        let start = game.get_feet();
        assert_near(
            game.run_walk(1.0, get_direction(bearing) * 4.0).get_end().distance(start),
            4.0,
            1e-3,
        );
    }
}

#[test]
fn no_speed_or_tick_length_passes_a_thin_ridge() {
    for (speed, rate) in [(30.0, 60.0), (1000.0, 60.0), (1000.0, 1.0), (5.0, 1.0)] {
        let mut game =
            Game::new(create_terrain(257, 0.25, |x, _| if x == 0.0 { 3.0 } else { 0.0 }))
                .with_tick_rate(rate);
        game.player.teleport([-7.3, 0.0, 0.1]).unwrap();
        assert!(
            game.run_inputs(4.0, |tick| Input::walk(Vector::X * speed).jump(tick == 2))
                .find_max(|feet| feet.x)
                < 0.0
        );
    }
}

#[test]
fn pushing_into_a_steep_corner_is_still() {
    for (head, sides) in [(46.0, 25.0), (50.0, 10.0), (55.0, 40.0), (70.0, 60.0)] {
        let corner = create_terrain(65, 0.5, |x, z| {
            (x * get_gradient(head) + z.abs() * get_gradient(sides)).max(0.0)
        });
        let mut game = Game::new(corner).with_player_at([-3.0, 0.0, 0.3]);
        game.run_walk(3.0, Vector::X * 4.0);
        let trajectory = game.run_walk(1.0, Vector::X * 4.0);
        assert!(
            trajectory.get_max_displacement() < 1e-3 && trajectory.is_always_grounded(),
            "{head}° and {sides}°"
        );
    }
}

#[test]
fn the_diagonal_decides_whether_a_crease_is_walkable() {
    // Two 42° planes. The main diagonal cuts their crease into horizontal and 52° triangles.
    let ridge = create_terrain(9, 4.0, |x, z| 0.9 * x.min(-z));
    let measure_climb = |diagonal| {
        let terrain = ridge.clone().with_diagonal(diagonal).unwrap();
        let start = Vector::new(-0.5, 0.0, 3.5);
        let start = start.with_y(terrain.height_at(start.x, start.z).unwrap());
        let trajectory =
            Game::new(terrain).with_player_at(start).run_walk(1.0, get_direction(-45.0) * 3.0);
        (
            trajectory.get_end().y - start.y,
            trajectory.count_ticks(|tick| tick.step.blocked.is_some()),
        )
    };
    assert_near(measure_climb(Diagonal::Anti).0, 0.9 * 3.0 * get_direction(45.0).x, 1e-3);
    assert!(measure_climb(Diagonal::Anti).1 == 0 && measure_climb(Diagonal::Main).1 > 0);
}

#[test]
fn a_slide_keeps_its_tangential_speed_onto_walkable_ground() {
    for ((upper, lower), rate) in
        combine([(50.0, 44.0), (60.0, 40.0), (70.0, 20.0)], [30.0, 60.0, 240.0])
    {
        let get_height = |x: f32, _| -x * get_gradient(if x < 0.0 { upper } else { lower });
        let settings = Settings { ground_acceleration: Some(2.0), ..Settings::default() };
        let game = Game::new(create_terrain(129, 1.0, get_height)).with_settings(settings);
        let trajectory = game.with_tick_rate(rate).with_player_at([-8.0, 0.0, 0.3]).run_idle(4.0);
        let (index, impact_speed) = trajectory.find_landing().unwrap();
        let [before, after] = [index - 1, index].map(|index| trajectory.0[index].player.velocity());
        let (sine, cosine) = f32::to_radians(upper - lower).sin_cos();
        let (speed, tolerance) = (before.length(), 0.1 + 9.81 / rate);
        assert_near(impact_speed, speed * sine / f32::to_radians(lower).cos(), tolerance);
        assert!(
            (after.length() - speed * cosine).abs() < 0.2 * speed,
            "from {upper}° to {lower}° at {rate} Hz: {before} becomes {after}"
        );
    }
}

#[test]
fn walkable_ridges_need_no_step_height() {
    let settings = Settings { step_height: 0.0, snap_distance: 0.0, ..Settings::default() };
    // On the finer grid, one tick crosses both a valley and a ridge.
    for (cell_size, bearing) in combine([0.04, 1.0], BEARINGS) {
        let get_height = |_, column: usize| (column % 2) as f32 * cell_size * get_gradient(40.0);
        let ridges = Terrain::from_fn(129, 129, cell_size, get_height).and_then(Terrain::centred);
        let mut game =
            Game::new(ridges.unwrap()).with_settings(settings).with_player_at([0.13, 0.0, 0.0]);
        let (start, velocity) = (game.get_feet(), get_direction(bearing) * 7.0);
        let trajectory = game.run_walk(0.3, velocity);
        let error = (trajectory.get_end() - start - velocity * 0.3).with_y(0.0);
        assert!(error.length() < 1e-3 && trajectory.is_always_grounded(), "{bearing}°: {error}");
    }
}
