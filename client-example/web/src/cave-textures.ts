// Texturing for voxel chunks, which have no UVs: strata by distance from the centre, and a
// triplanar grain.
import {
  Data3DTexture,
  DataTexture,
  LinearFilter,
  LinearMipmapLinearFilter,
  MathUtils,
  RepeatWrapping,
  SRGBColorSpace,
  type Texture,
} from "three";
import type { Caves } from "./api";

/** The sizes of the three textures, in texels. */
const [LATTICE_SIDE, GRAIN_SIDE, STRATA_WIDTH] = [32, 256, 256];
const ANISOTROPY = 4;
/** The grain's first and last octaves have this many cells along a side. */
const [COARSEST_CELLS, FINEST_CELLS] = [4, 128];
/** An octave's amplitude goes with its wavelength to this power. */
const HURST_EXPONENT = 0.8;
/** Each octave reads the lattice from its own offset, which is this times its number of cells. */
const OCTAVE_OFFSET = 99;
/** These centre the sum of the octaves, and bring it to about -1..1. */
const [RIDGE_BIAS, OCTAVE_SUM] = [0.8, 1.5];
/** Slopes between texels are small, so they are stored this many times larger. */
const SLOPE_GAIN = 5;
/** Strata of one colour would otherwise have no thickness to divide by. */
const THINNEST_STRATA_METRES = 0.001;

function tiled<T extends Texture>(texture: T): T {
  return Object.assign(texture, {
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    wrapR: RepeatWrapping,
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    anisotropy: ANISOTROPY,
    needsUpdate: true,
  });
}

const lattice = Uint8Array.from(
  { length: 4 * LATTICE_SIDE ** 3 },
  () => 256 * MathUtils.seededRandom(),
);

/** Ridged value noise that repeats over the texture, in about -1..1. */
function grainHeight(x: number, y: number): number {
  let sum = 0;
  for (let cells = COARSEST_CELLS; cells <= FINEST_CELLS; cells *= 2) {
    const [u, v] = [(x * cells) / GRAIN_SIDE, (y * cells) / GRAIN_SIDE];
    const at = (i: number, j: number): number =>
      lattice[
        cells * OCTAVE_OFFSET + (Math.floor(v + j) % cells) * cells + (Math.floor(u + i) % cells)
      ] ?? 0;
    const across = (j: number): number =>
      MathUtils.lerp(at(0, j), at(1, j), MathUtils.smoothstep(u % 1, 0, 1));
    const value = MathUtils.lerp(across(0), across(1), MathUtils.smoothstep(v % 1, 0, 1));
    sum += (Math.abs(value / 64 - 2) - RIDGE_BIAS) * (COARSEST_CELLS / cells) ** HURST_EXPONENT;
  }
  return sum / OCTAVE_SUM;
}

/** Each texel holds the grain's slope along x and y, and its height. */
function grainTexture(): DataTexture {
  const pixels = new Uint8ClampedArray(4 * GRAIN_SIDE ** 2);
  for (let k = 0; k < GRAIN_SIDE ** 2; k++) {
    const [x, y] = [k % GRAIN_SIDE, Math.floor(k / GRAIN_SIDE)];
    const here = grainHeight(x, y);
    const values = [
      SLOPE_GAIN * (grainHeight(x + 1, y) - here),
      SLOPE_GAIN * (grainHeight(x, y + 1) - here),
      here,
      1,
    ];
    pixels.set(
      values.map((value) => 127.5 * (1 + value)),
      4 * k,
    );
  }
  return new DataTexture(new Uint8Array(pixels), GRAIN_SIDE, GRAIN_SIDE);
}

function strataTexture(stops: Caves["rock"], start: number, span: number): DataTexture {
  const context = new OffscreenCanvas(STRATA_WIDTH, 1).getContext(
    "2d",
  ) as OffscreenCanvasRenderingContext2D;
  const gradient = context.createLinearGradient(0, 0, STRATA_WIDTH, 0);
  for (const [at, colour] of stops) gradient.addColorStop((at - start) / span, colour);
  context.fillStyle = gradient;
  context.fillRect(0, 0, STRATA_WIDTH, 1);
  const pixels = new Uint8Array(context.getImageData(0, 0, STRATA_WIDTH, 1).data);
  return Object.assign(new DataTexture(pixels, STRATA_WIDTH, 1), { colorSpace: SRGBColorSpace });
}

/** The textures that all of a planet's chunks share. */
export class CaveTextures {
  readonly uniforms;
  private readonly start: number;
  private readonly span: number;

  constructor(
    { rock }: Caves,
    private readonly radius: number,
  ) {
    this.start = rock[0]?.[0] ?? 0;
    this.span = Math.max((rock.at(-1)?.[0] ?? 0) - this.start, THINNEST_STRATA_METRES);
    this.uniforms = {
      strata: { value: tiled(strataTexture(rock, this.start, this.span)) },
      grain: { value: tiled(grainTexture()) },
      lattice: {
        value: tiled(new Data3DTexture(lattice, LATTICE_SIDE, LATTICE_SIDE, LATTICE_SIDE)),
      },
      span: { value: this.span },
    };
  }

  dispose(): void {
    const { strata, grain, lattice } = this.uniforms;
    for (const { value } of [strata, grain, lattice]) value.dispose();
  }

  /** How far into the strata a distance from the centre lies. Shaders lack the precision. */
  phase(distance: number): number {
    return (distance - this.radius - this.start) % this.span;
  }
}

/** `wrapped` is a position modulo 1,024 m, so every scale here is a power of two. */
export const caveShader = /* glsl */ `
  uniform sampler2D strata, grain;
  uniform highp sampler3D lattice;
  uniform float span;
  // How far noise tilts the normal that blends the three planes, and how sharp that blend is.
  const float BLEND_NOISE = 0.25, BLEND_SHARPNESS = 6.0;
  // The grain repeats over these many metres. Its finer copy has the given weight.
  const float COARSE_GRAIN = 16.0, FINE_GRAIN = 2.0, FINE_WEIGHT = 0.6;
  // How much the grain's height changes the brightness, and how much of its slope soil keeps.
  const float GRAIN_CONTRAST = 0.55, SOIL_ROUGHNESS = 0.3;
  // Soil fades in over these cosines of the slope, and over these shares of daylight.
  const vec2 SOIL_FLATNESS = vec2(0.62, 0.74), SOIL_DAYLIGHT = vec2(0.75, 0.95);

  vec3 noise(vec3 point, float cell) {
    vec3 at = point / cell, eased = floor(at) + smoothstep(0.0, 1.0, fract(at));
    return 2.0 * textureLod(lattice, (eased + 0.5) / ${LATTICE_SIDE}.0, 0.0).xyz - 1.0;
  }

  // Returns the grain's slope in xyz, and its height in w.
  vec4 triplanar(vec3 point, vec3 weights) {
    vec3 x = texture(grain, point.yz).xyz - 0.5, y = texture(grain, point.zx).xyz - 0.5,
      z = texture(grain, point.xy).xyz - 0.5;
    return weights.x * vec4(0.0, x) + weights.y * vec4(y.y, 0.0, y.x, y.z) +
      weights.z * vec4(z.xy, 0.0, z.z);
  }

  // Gives the colour, and roughens the normal. Open, level ground keeps its painted colour.
  vec3 rock(vec4 painted, vec3 wrapped, float stratum, vec3 up, inout vec3 normal) {
    vec3 wobble = noise(wrapped, 2.0), blendNormal = normalize(normal + BLEND_NOISE * wobble);
    vec3 weights = pow(abs(blendNormal), vec3(BLEND_SHARPNESS));
    weights /= weights.x + weights.y + weights.z;
    vec4 rough = triplanar(wrapped / COARSE_GRAIN, weights) +
      FINE_WEIGHT * triplanar(wrapped / FINE_GRAIN, weights);
    // Three octaves bend the strata, by these shares of their whole span.
    float warp = 0.1 * noise(wrapped, 32.0).x + 0.025 * noise(wrapped, 8.0).y + 0.012 * rough.w;
    vec3 banded = texture(strata, vec2(stratum / span + warp, 0.5)).rgb;
    float soil = smoothstep(SOIL_FLATNESS.x, SOIL_FLATNESS.y, dot(blendNormal, up) - 0.15 * rough.w) *
      smoothstep(SOIL_DAYLIGHT.x, SOIL_DAYLIGHT.y, painted.a);
    vec3 tilt = rough.xyz - normal * dot(rough.xyz, normal);
    normal = normalize(normal - mix(1.0, SOIL_ROUGHNESS, soil) * tilt);
    return mix(banded, painted.rgb, soil) * (1.0 + GRAIN_CONTRAST * rough.w);
  }
`;
