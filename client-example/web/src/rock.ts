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

const [LATTICE, GRAIN_SIDE, SHADES] = [32, 256, 256];

function tiled<T extends Texture>(texture: T): T {
  return Object.assign(texture, {
    wrapS: RepeatWrapping,
    wrapT: RepeatWrapping,
    wrapR: RepeatWrapping,
    magFilter: LinearFilter,
    minFilter: LinearMipmapLinearFilter,
    generateMipmaps: true,
    anisotropy: 4,
    needsUpdate: true,
  });
}

const lattice = Uint8Array.from({ length: 4 * LATTICE ** 3 }, () => 256 * MathUtils.seededRandom());

/** Ridged value noise that repeats over the texture, in about -1..1. */
function relief(x: number, y: number): number {
  let sum = 0;
  for (let cells = 4; cells <= 128; cells *= 2) {
    const [u, v] = [(x * cells) / GRAIN_SIDE, (y * cells) / GRAIN_SIDE];
    const at = (i: number, j: number): number =>
      lattice[cells * 99 + (Math.floor(v + j) % cells) * cells + (Math.floor(u + i) % cells)] ?? 0;
    const across = (j: number): number =>
      MathUtils.lerp(at(0, j), at(1, j), MathUtils.smoothstep(u % 1, 0, 1));
    const value = MathUtils.lerp(across(0), across(1), MathUtils.smoothstep(v % 1, 0, 1));
    sum += (Math.abs(value / 64 - 2) - 0.8) * (4 / cells) ** 0.8;
  }
  return sum / 1.5;
}

/** The relief's slope along each axis, and its height. */
function grainTexture(): DataTexture {
  const pixels = new Uint8ClampedArray(4 * GRAIN_SIDE ** 2);
  for (let k = 0; k < GRAIN_SIDE ** 2; k++) {
    const [x, y] = [k % GRAIN_SIDE, Math.floor(k / GRAIN_SIDE)];
    const here = relief(x, y);
    const values = [5 * (relief(x + 1, y) - here), 5 * (relief(x, y + 1) - here), here, 1];
    pixels.set(
      values.map((value) => 127.5 * (1 + value)),
      4 * k,
    );
  }
  return new DataTexture(new Uint8Array(pixels), GRAIN_SIDE, GRAIN_SIDE);
}

function strataTexture(stops: Caves["rock"], start: number, span: number): DataTexture {
  const context = new OffscreenCanvas(SHADES, 1).getContext(
    "2d",
  ) as OffscreenCanvasRenderingContext2D;
  const gradient = context.createLinearGradient(0, 0, SHADES, 0);
  for (const [at, colour] of stops) gradient.addColorStop((at - start) / span, colour);
  context.fillStyle = gradient;
  context.fillRect(0, 0, SHADES, 1);
  const pixels = new Uint8Array(context.getImageData(0, 0, SHADES, 1).data);
  return Object.assign(new DataTexture(pixels, SHADES, 1), { colorSpace: SRGBColorSpace });
}

/** What all of a planet's chunks share. */
export class Rock {
  readonly uniforms;
  private readonly start: number;
  private readonly span: number;

  constructor(
    { rock }: Caves,
    private readonly radius: number,
  ) {
    this.start = rock[0]?.[0] ?? 0;
    this.span = Math.max((rock.at(-1)?.[0] ?? 0) - this.start, 0.001);
    this.uniforms = {
      strata: { value: tiled(strataTexture(rock, this.start, this.span)) },
      grain: { value: tiled(grainTexture()) },
      lattice: { value: tiled(new Data3DTexture(lattice, LATTICE, LATTICE, LATTICE)) },
      span: { value: this.span },
    };
  }

  dispose(): void {
    const { strata, grain, lattice } = this.uniforms;
    for (const { value } of [strata, grain, lattice]) value.dispose();
  }

  /** How far into the gradient a distance from the centre lies. Floats could not work that out. */
  phase(distance: number): number {
    return (distance - this.radius - this.start) % this.span;
  }
}

/** `wrapped` is a position modulo 1,024 m, so every scale here is a power of two. */
export const rockShader = /* glsl */ `
  uniform sampler2D strata, grain;
  uniform highp sampler3D lattice;
  uniform float span;

  vec3 noise(vec3 point, float cell) {
    vec3 at = point / cell, eased = floor(at) + smoothstep(0.0, 1.0, fract(at));
    return 2.0 * textureLod(lattice, (eased + 0.5) / ${LATTICE}.0, 0.0).xyz - 1.0;
  }

  // A slope in xyz, and a height in w.
  vec4 triplanar(vec3 point, vec3 weights) {
    vec3 x = texture(grain, point.yz).xyz - 0.5, y = texture(grain, point.zx).xyz - 0.5,
      z = texture(grain, point.xy).xyz - 0.5;
    return weights.x * vec4(0.0, x) + weights.y * vec4(y.y, 0.0, y.x, y.z) +
      weights.z * vec4(z.xy, 0.0, z.z);
  }

  // Gives the colour, and roughens the normal. Open, level ground keeps its painted colour.
  vec3 rock(vec4 painted, vec3 wrapped, float level, vec3 up, inout vec3 normal) {
    vec3 wobble = noise(wrapped, 2.0), wavering = normalize(normal + 0.25 * wobble);
    vec3 weights = pow(abs(wavering), vec3(6.0));
    weights /= weights.x + weights.y + weights.z;
    vec4 rough = triplanar(wrapped / 16.0, weights) + 0.6 * triplanar(wrapped / 2.0, weights);
    float warp = 0.1 * noise(wrapped, 32.0).x + 0.025 * noise(wrapped, 8.0).y + 0.012 * rough.w;
    vec3 banded = texture(strata, vec2(level / span + warp, 0.5)).rgb;
    float soil = smoothstep(0.62, 0.74, dot(wavering, up) - 0.15 * rough.w) *
      smoothstep(0.75, 0.95, painted.a);
    normal = normalize(normal - mix(1.0, 0.3, soil) * (rough.xyz - normal * dot(rough.xyz, normal)));
    return mix(banded, painted.rgb, soil) * (1.0 + 0.55 * rough.w);
  }
`;
