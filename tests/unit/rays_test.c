#include "lib/acoustics/eigenrays.h"
#include "lib/acoustics/response.h"
#include "lib/core/random.h"

#include <criterion/criterion.h>

static const Bottom sand = {1650, 1.9, 0.8};

static Sea ocean(Profile profile) {
    return (Sea){1500,
                 .absorption = {ABSORPTION_FIXED},
                 .propagation = &built_in_rays,
                 .depth_m = profile.items[profile.count - 1].depth_m,
                 .profile = profile,
                 .bottom = sand,
                 .equaliser_s = 0.1,
                 .centre_hz = 14000};
}

static Path path_over(Tracer *tracer, const Sea *sea, Transect transect) {
    return path_between(tracer, sea, (Position){0, 0, transect.from_depth_m},
                        (Position){transect.range_m, 0, transect.to_depth_m});
}

typedef struct {
    double power, mean_delay_s;
} Total;

// In even water each path is a straight line to a mirror image of the receiver.
static Total by_images(Transect transect, double depth_m) {
    Total total = {0};
    for (int n = -500; n <= 500; n++) {
        for (int side = -1; side <= 1; side += 2) {
            double down_m = 2 * n * depth_m + side * transect.to_depth_m - transect.from_depth_m;
            double length_m = hypot(transect.range_m, down_m);
            double power =
                pow(bottom_reflection(&sand, 1500, fabs(down_m) / length_m).power, abs(n)) /
                (length_m * length_m);
            total.power += power;
            total.mean_delay_s += power * length_m / 1500;
        }
    }
    total.mean_delay_s /= total.power;
    return total;
}

Test(rays, match_mirror_images_from_the_vertical_to_far_off) {
    const double depths_m[][2] = {{20, 60}, {50, 50}, {0, 30}, {30, 100}, {0, 100}, {0, 0}},
                 ranges_m[] = {0, 0.001, 0.3, 2, 10, 100, 1000, 20000};
    Profile even = {(ProfilePoint[]){{0, 1500}, {100, 1500}}, 2};
    for (size_t i = 0; i < COUNT(depths_m); i++) {
        for (size_t j = 0; j < COUNT(ranges_m); j++) {
            Transect transect = {depths_m[i][0], depths_m[i][1], ranges_m[j]};
            if (hypot(transect.range_m, transect.to_depth_m - transect.from_depth_m) < 1)
                continue;
            RayList rays = {0};
            eigenrays_find(even, &sand, transect, &rays);
            double power = 0, moment_s = 0;
            EACH (ray, rays) {
                power += ray->power;
                moment_s += ray->power * ray->delay_s;
            }
            Total images = by_images(transect, 100);
            cr_expect_float_eq(to_db(power / images.power), 0, 0.02, "%zu, %zu", i, j);
            cr_expect_float_eq(moment_s / power, images.mean_delay_s, 1e-4, "%zu, %zu", i, j);
            free(rays.items);
        }
    }
}

// In one gradient a ray is an arc, and its time and spreading have closed forms.
Test(rays, follow_an_arc_in_one_gradient) {
    const double gradient = 0.016, c1 = 1500 + gradient * 500, c2 = 1500 + gradient * 900;
    Sea sea = ocean((Profile){(ProfilePoint[]){{0, 1500}, {5000, 1500 + gradient * 5000}}, 2});
    Tracer tracer = {0};
    for (int km = 0; km <= 16; km += 2) {
        Path path = path_over(&tracer, &sea, (Transect){500, 900, 1000 * km});
        double square_m2 = pow(1000 * km, 2) + 400 * 400;
        double turn = acosh(1 + gradient * gradient * square_m2 / (2 * c1 * c2));
        const Ray *direct = path.rays.items;
        cr_expect_eq(direct->surface_bounces + direct->bottom_bounces, 0);
        cr_expect_float_eq(direct->delay_s, turn / gradient, 1e-6, "%d km", km);
        cr_expect_float_eq(to_db(direct->power), -to_db(c1 * c2 * pow(sinh(turn) / gradient, 2)),
                           0.02, "%d km", km);
    }
    tracer_release(&tracer);
}

// Bellhop has this ray at -5.55°, 670.24 ms and 59.2 dB. It turns just under the point at 35 m.
Test(rays, find_the_pair_beside_a_corner_of_the_profile) {
    ProfilePoint summer[] = {{0, 1525},  {12, 1525.2}, {20, 1515},
                             {35, 1497}, {60, 1490},   {100, 1489}};
    Sea sea = ocean((Profile){summer, COUNT(summer)});
    Tracer tracer = {0};
    double power = 0;
    Path path = path_over(&tracer, &sea, (Transect){70, 50, 1000});
    EACH (ray, path.rays)
        power += fabs(ray->delay_s - 0.67024) < 1e-4 ? ray->power : 0;
    cr_expect_float_eq(-to_db(power), 59.2, 0.3);
    tracer_release(&tracer);
}

Test(rays, a_shadow_is_held_to_its_floor_in_any_wind) {
    Sea sea = ocean((Profile){(ProfilePoint[]){{0, 1520}, {80, 1488}}, 2});
    sea.bottom = (Bottom){1475, 1.5, 0.2};
    Tracer tracer = {0};
    for (int wind_mps = 0; wind_mps <= 20; wind_mps += 20) {
        sea.wind_mps = wind_mps;
        double most_db = 0;
        for (int range_m = 100; range_m < 20000; range_m += 100) {
            Path path = path_over(&tracer, &sea, (Transect){1, 2, range_m});
            most_db = fmax(most_db, path_loss_db(&sea, &path, 14000) - 2 * to_db(path.range_m));
        }
        cr_expect_float_eq(most_db, 40, 1e-3);
    }
    tracer_release(&tracer);
}

// Bellhop's ratios of signal to echoes, in calm water over sand.
Test(rays, an_equaliser_gathers_its_best_span) {
    const struct {
        double range_m, span_s, ratio_db;
    } rows[] = {{1000, 0.01, 0.6},  {1000, 0.05, 10.1}, {1000, 0.1, 25.2},
                {5000, 0.01, -1.5}, {5000, 0.05, 4.4},  {5000, 0.1, 8.5}};
    Sea sea = ocean((Profile){(ProfilePoint[]){{0, 1500}, {100, 1500}}, 2});
    sea.absorption.db_per_km = 1.7;
    for (size_t i = 0; i < COUNT(rows); i++) {
        Tracer tracer = {0};
        sea.equaliser_s = rows[i].span_s;
        Path path = path_over(&tracer, &sea, (Transect){20, 60, rows[i].range_m});
        Response response;
        response_find(&sea, &path, (Span){13000, 15000}, &response);
        double echoes = 0;
        for (unsigned tap = 0; tap < response.echo_count; tap++)
            echoes += response.echoes[tap].gain;
        cr_expect_float_eq(to_db(response.gathered.gain / echoes), rows[i].ratio_db, 0.2,
                           "row %zu: %g", i, to_db(response.gathered.gain / echoes));
        tracer_release(&tracer);
    }
}

// Smooth, flat or jagged, with layers from a millimetre thick.
static Profile drawn_profile(Random *random, ProfilePoint *points) {
    size_t count = 2 + random_below(random, random_chance(random, 0.2) ? PROFILE_LIMIT - 1 : 6);
    double step_mps = exp10(random_between(random, -7, 2));
    points[0] = (ProfilePoint){0, 1500};
    for (size_t i = 1; i < count; i++) {
        double change_mps = random_chance(random, 0.2) ? 0 : step_mps * random_normal(random);
        points[i] = (ProfilePoint){points[i - 1].depth_m +
                                       exp10(random_between(random, i + 1 < count ? -3 : 0, 2.5)),
                                   fmin(1800, fmax(1300, points[i - 1].speed_mps + change_mps))};
    }
    return (Profile){points, count};
}

static double drawn_depth_m(Random *random, const Sea *sea) {
    return random_chance(random, 0.5)
               ? sea->profile.items[random_below(random, sea->profile.count)].depth_m
               : random_between(random, 0, sea->depth_m);
}

Test(rays, are_finite_few_and_reciprocal_in_any_water) {
    Random random = random_from_number(1, "water", 0);
    for (int trial = 0; trial < 1000; trial++) {
        ProfilePoint points[PROFILE_LIMIT];
        Sea sea = ocean(drawn_profile(&random, points));
        sea.bottom = (Bottom){random_between(&random, 1400, 3000), random_between(&random, 1, 3),
                              random_below(&random, 2)};
        sea.wind_mps = random_below(&random, 20);
        double a_m = drawn_depth_m(&random, &sea), b_m = drawn_depth_m(&random, &sea),
               range_m = exp10((int)random_below(&random, 10) - 3);
        Tracer tracer = {0};
        Path forth = path_over(&tracer, &sea, (Transect){a_m, b_m, range_m});
        double loss_db = path_loss_db(&sea, &forth, 14000);
        cr_assert(loss_db >= 0 && loss_db <= 2 * to_db(forth.range_m) + 40.001, "trial %d", trial);
        cr_assert(forth.rays.count >= 1 && forth.rays.count <= 4001, "trial %d", trial);
        double soonest_s = hypot(range_m, a_m - b_m) / 1800 - 1e-4;
        bool is_sound = true;
        EACH (ray, forth.rays)
            is_sound &= ray->power >= 0 && ray->power <= 1 && ray->delay_s >= soonest_s &&
                        isfinite(ray->delay_s + ray->phase + ray->launch + ray->arrival);
        cr_assert(is_sound, "trial %d", trial);

        Ray first = path_ray(&forth, 0);
        Path back = path_over(&tracer, &sea, (Transect){b_m, a_m, range_m});
        cr_assert_eq(path_loss_db(&sea, &back, 14000), loss_db, "trial %d", trial);
        cr_assert_eq(back.delay_ns, forth.delay_ns);
        cr_assert(a_m == b_m || path_ray(&back, 0).arrival == -first.launch, "trial %d", trial);
        tracer_release(&tracer);
    }
}
