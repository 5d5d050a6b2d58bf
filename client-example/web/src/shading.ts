// The material of ground and water.
import { Color, ShaderMaterial, type Texture, Vector3 } from "three";
import { type Rock, rockShader } from "./rock";
import { atmosphere, scenery } from "./sky";

/** Ripples and rock repeat over these many metres, so a tile needs only its origin modulo that. */
const [RIPPLE_PERIOD, ROCK_PERIOD] = [64, 1024];

const tileVertex = /* glsl */ `
  #include <common>
  #include <logdepthbuf_pars_vertex>
  uniform vec3 origin, wrappedOrigin;
  uniform float phase;
  varying vec2 texel;
  varying vec3 offset, meshNormal, wrapped;
  PAINT varying vec4 painted;
  varying float level;
  void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    vec3 local = mat3(modelMatrix) * position;
    offset = seen.xyz * mat3(viewMatrix);
    meshNormal = mat3(modelMatrix) * normal;
    wrapped = local + wrappedOrigin;
    #ifdef USE_COLOR_ALPHA
      painted = color;
      level = phase + dot(local, 2.0 * origin + local) / (length(origin + local) + length(origin));
    #else
      texel = uv;
    #endif
    gl_Position = projectionMatrix * seen;
    #include <logdepthbuf_vertex>
  }
`;

const tileFragment = /* glsl */ `
  #include <logdepthbuf_pars_fragment>
  ${atmosphere}
  uniform sampler2D colours, normals;
  uniform bool hasNormals, water, overlaid, hasTheme;
  uniform vec3 stain;
  uniform float time;
  varying vec2 texel;
  varying vec3 offset, meshNormal, wrapped;
  PAINT varying vec4 painted;
  varying float level;
  #ifdef ROCK
    ${rockShader}
  #endif
  const float LAMP_REACH = 24.0;

  vec3 waves(vec3 up, float distance) {
    vec3 slope = vec3(0.0);
    for (float k = 1.0; k < 13.0; k++) {
      vec3 wave = round(sin(k * vec3(12.9, 78.2, 37.7)) * 9.0 * pow(1.33, k)) * (6.283185 / ${RIPPLE_PERIOD}.0);
      float phase = dot(wave, wrapped) + time * sqrt(9.8 * length(wave));
      slope += normalize(wave) * sin(phase) * smoothstep(2.5, 0.5, fwidth(phase));
    }
    return normalize(up + 0.022 * slope * exp(-distance / 400.0));
  }

  // Lines at whole coordinates, a pixel wide. They fade where they would crowd into a white sheet.
  float ruled(vec2 at) {
    vec2 perPixel = fwidth(at), pixels = abs(at - round(at)) / max(perPixel, 1e-6);
    vec2 line = max(1.0 - pixels, 0.0) * (1.0 - smoothstep(0.1, 0.5, perPixel));
    return max(line.x, line.y);
  }

  // A tile's border, its 64 x 64 cells, and every eighth line for where the cells are too small.
  float tileLines() {
    vec2 within = (257.0 * texel - 0.5) / 256.0;
    return max(ruled(within), max(0.5 * ruled(8.0 * within), 0.35 * ruled(64.0 * within)));
  }

  void main() {
    #include <logdepthbuf_fragment>
    float distance = length(offset);
    vec3 ray = offset / distance, point = fromCentre(offset), up = normalize(point);
    vec3 normal = water ? waves(up, distance)
      : normalize(hasNormals ? texture(normals, texel).xyz - 0.5 : meshNormal);
    vec3 albedo = painted.rgb;
    #ifdef ROCK
      if (!water) albedo = rock(painted, wrapped, level, up, normal);
    #endif
    vec3 sunlight = SUNLIGHT * sunlightAt(point);
    float day = smoothstep(-0.15, 0.35, dot(up, sun));
    vec3 skylight = 0.03 + day * mix(vec3(0.1), vec3(0.14, 0.2, 0.32), air) * (0.6 + 0.4 * dot(normal, up));
    vec3 light = sunlight * max(dot(normal, sun), 0.0) + skylight;
    #ifdef USE_COLOR_ALPHA
      // Out of the daylight, the camera carries a lamp, a little above the eye.
      float beam = max(dot(normal, normalize(0.6 * up - ray)), 0.0);
      vec3 lamp = vec3(2.0, 1.8, 1.5) * (0.08 + beam) / (1.0 + pow(distance / LAMP_REACH, 2.0));
      light = mix(lamp + 0.01, light, painted.a * painted.a) * albedo;
    #else
      light *= texture(colours, texel).rgb;
    #endif
    if (water) {
      float mirror = 0.02 + 0.6 * pow(1.0 - max(dot(-ray, normal), 0.0), 5.0);
      float glint = pow(max(dot(normal, normalize(sun - ray)), 0.0), 180.0);
      light = mix(light, day * air * vec3(0.45, 0.62, 0.9), mirror) + 0.2 * glint * sunlight;
    }
    gl_FragColor = expose(throughAir(light, ray, distance));
    if (overlaid) {
      // An overlay keeps the colours of its legend, with only enough shade to show the relief.
      vec3 colour = hasTheme ? texture(colours, texel).rgb : water ? 0.5 * stain : stain;
      gl_FragColor = display(colour * max(1.0 + dot(normal - up, sun), 0.2));
    }
    #ifndef USE_COLOR_ALPHA
      if (wireframe > 0.0) gl_FragColor.rgb = mix(gl_FragColor.rgb, vec3(1.0), tileLines());
    #endif
  }
`;

export class TileMaterial extends ShaderMaterial {
  private readonly own;
  /** The mesh's own texture, which an overlay may stand in for. */
  private readonly natural: Texture | null;

  /**
   * With "cells", each triangle has the colour of its last vertex. `origin` is in the planet frame.
   * Only a chunk has `rock`.
   */
  constructor(
    source: Texture | "vertices" | "cells",
    water: boolean,
    origin: Vector3,
    rock?: Rock,
  ) {
    const colours = typeof source === "string" ? null : source;
    const wrapped = origin.toArray().map((metres) => metres % ROCK_PERIOD);
    const own = {
      colours: { value: colours },
      normals: { value: null as Texture | null },
      hasNormals: { value: false },
      water: { value: water },
      overlaid: { value: false },
      hasTheme: { value: false },
      stain: { value: new Color(1, 1, 1) },
      origin: { value: origin },
      wrappedOrigin: { value: new Vector3(...wrapped) },
      phase: { value: rock?.phase(origin.length()) ?? 0 },
    };
    super({
      uniforms: { ...scenery, ...own, ...rock?.uniforms },
      vertexColors: colours === null,
      defines: { ROCK: rock !== undefined, PAINT: source === "cells" ? "flat" : "smooth" },
      vertexShader: tileVertex,
      fragmentShader: tileFragment,
    });
    this.own = own;
    this.natural = colours;
  }

  /** `overlay` is an image or one flat colour, or null for the mesh's own look. */
  dress(normals: Texture | null, overlay: Texture | Color | null): void {
    const theme = overlay instanceof Color ? null : overlay;
    this.own.normals.value = normals;
    this.own.hasNormals.value = normals !== null;
    this.own.overlaid.value = overlay !== null;
    this.own.hasTheme.value = theme !== null;
    this.own.colours.value = theme ?? this.natural;
    if (overlay instanceof Color) this.own.stain.value = overlay;
  }
}
