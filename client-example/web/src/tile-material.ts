// The material of ground and water.
import { Color, ShaderMaterial, type Texture, Vector3 } from "three";
import { type CaveTextures, caveShader } from "./cave-textures";
import { frameUniforms } from "./lighting";
import { atmosphere } from "./sky";

/** Ripples and rock repeat over these many metres, so a tile needs only its origin modulo that. */
const [RIPPLE_PERIOD, ROCK_PERIOD] = [64, 1024];

const tileVertex = /* glsl */ `
  #include <common>
  #include <logdepthbuf_pars_vertex>
  uniform vec3 origin, wrappedOrigin;
  uniform float phase;
  varying vec2 texel;
  varying vec3 offset, meshNormal, wrapped;
  INTERPOLATION varying vec4 painted;
  varying float stratum;
  void main() {
    vec4 seen = modelViewMatrix * vec4(position, 1.0);
    vec3 local = mat3(modelMatrix) * position;
    offset = seen.xyz * mat3(viewMatrix);
    meshNormal = mat3(modelMatrix) * normal;
    wrapped = local + wrappedOrigin;
    #ifdef USE_COLOR_ALPHA
      painted = color;
      stratum = phase + dot(local, 2.0 * origin + local) / (length(origin + local) + length(origin));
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
  uniform bool hasNormals, water, overlaid, hasOverlayImage;
  uniform vec3 overlayColour;
  uniform float time;
  varying vec2 texel;
  varying vec3 offset, meshNormal, wrapped;
  INTERPOLATION varying vec4 painted;
  varying float stratum;
  #ifdef ROCK
    ${caveShader}
  #endif
  // The lamp has half its strength at this many metres. It shines from above the line of sight.
  const float LAMP_RANGE = 24.0, LAMP_LIFT = 0.6, LAMP_AMBIENT = 0.08;
  const vec3 LAMP_COLOUR = vec3(2.0, 1.8, 1.5);
  // The light that is left in a cave beyond the lamp, and in the open at night.
  const float CAVE_AMBIENT = 0.01, NIGHT_AMBIENT = 0.03;
  const vec3 SKYLIGHT_IN_AIR = vec3(0.14, 0.2, 0.32), SKYLIGHT_IN_VACUUM = vec3(0.1);
  // Night turns to day over these sines of the sun's elevation.
  const vec2 TWILIGHT = vec2(-0.15, 0.35);
  // Each ripple is this many times shorter than the last. They fade over the distance, in metres.
  const float RIPPLES = 12.0, RIPPLE_LACUNARITY = 1.33, RIPPLE_SLOPE = 0.022, RIPPLE_FADE = 400.0;
  const float GRAVITY = 9.8, TAU = 6.283185;
  // Water reflects this much of the sky from above, and that much more at a grazing angle.
  const float REFLECTANCE = 0.02, GRAZING_REFLECTANCE = 0.6;
  const vec3 REFLECTED_SKY = vec3(0.45, 0.62, 0.9);
  const float SHININESS = 180.0, SPECULAR_STRENGTH = 0.2;
  // The brightness of an overlay's flat colour on water, and of its darkest slopes.
  const float OVERLAY_WATER = 0.5, OVERLAY_SHADOW = 0.2;

  vec3 waves(vec3 up, float distance) {
    vec3 slope = vec3(0.0);
    for (float k = 1.0; k <= RIPPLES; k++) {
      // The sine is a hash for the direction. Rounding makes the ripple repeat over the period.
      vec3 cycles = round(sin(k * vec3(12.9, 78.2, 37.7)) * 9.0 * pow(RIPPLE_LACUNARITY, k));
      vec3 wave = cycles * (TAU / ${RIPPLE_PERIOD}.0);
      float phase = dot(wave, wrapped) + time * sqrt(GRAVITY * length(wave));
      slope += normalize(wave) * sin(phase) * smoothstep(2.5, 0.5, fwidth(phase));
    }
    return normalize(up + RIPPLE_SLOPE * slope * exp(-distance / RIPPLE_FADE));
  }

  // Lines at whole coordinates, a pixel wide. They fade where they are too close to tell apart.
  float gridLines(vec2 at) {
    vec2 perPixel = fwidth(at), pixels = abs(at - round(at)) / max(perPixel, 1e-6);
    vec2 line = max(1.0 - pixels, 0.0) * (1.0 - smoothstep(0.1, 0.5, perPixel));
    return max(line.x, line.y);
  }

  // A tile's border, its 64 x 64 cells, and every eighth line for where the cells are too small.
  float tileLines() {
    vec2 within = (257.0 * texel - 0.5) / 256.0;
    return max(gridLines(within), max(0.5 * gridLines(8.0 * within), 0.35 * gridLines(64.0 * within)));
  }

  void main() {
    #include <logdepthbuf_fragment>
    float distance = length(offset);
    vec3 ray = offset / distance, point = fromCentre(offset), up = normalize(point);
    vec3 normal = water ? waves(up, distance)
      : normalize(hasNormals ? texture(normals, texel).xyz - 0.5 : meshNormal);
    vec3 albedo = painted.rgb;
    #ifdef ROCK
      if (!water) albedo = rock(painted, wrapped, stratum, up, normal);
    #endif
    vec3 sunlight = SUNLIGHT * sunlightAt(point);
    float day = smoothstep(TWILIGHT.x, TWILIGHT.y, dot(up, sun));
    float visibleSky = 0.6 + 0.4 * dot(normal, up);
    vec3 skylight = NIGHT_AMBIENT + day * mix(SKYLIGHT_IN_VACUUM, SKYLIGHT_IN_AIR, air) * visibleSky;
    vec3 light = sunlight * max(dot(normal, sun), 0.0) + skylight;
    #ifdef USE_COLOR_ALPHA
      // Out of the daylight, the camera carries a lamp, a little above the eye.
      float beam = max(dot(normal, normalize(LAMP_LIFT * up - ray)), 0.0);
      vec3 lamp = LAMP_COLOUR * (LAMP_AMBIENT + beam) / (1.0 + pow(distance / LAMP_RANGE, 2.0));
      light = mix(lamp + CAVE_AMBIENT, light, painted.a * painted.a) * albedo;
    #else
      light *= texture(colours, texel).rgb;
    #endif
    if (water) {
      float fresnel = REFLECTANCE + GRAZING_REFLECTANCE * pow(1.0 - max(dot(-ray, normal), 0.0), 5.0);
      float specular = pow(max(dot(normal, normalize(sun - ray)), 0.0), SHININESS);
      light = mix(light, day * air * REFLECTED_SKY, fresnel) + SPECULAR_STRENGTH * specular * sunlight;
    }
    gl_FragColor = expose(throughAir(light, ray, distance));
    if (overlaid) {
      // An overlay keeps the colours of its legend, with only enough shade to show the relief.
      vec3 colour = hasOverlayImage ? texture(colours, texel).rgb
        : water ? OVERLAY_WATER * overlayColour : overlayColour;
      gl_FragColor = display(colour * max(1.0 + dot(normal - up, sun), OVERLAY_SHADOW));
    }
    #ifndef USE_COLOR_ALPHA
      if (wireframe > 0.0) gl_FragColor.rgb = mix(gl_FragColor.rgb, vec3(1.0), tileLines());
    #endif
  }
`;

export class TileMaterial extends ShaderMaterial {
  private readonly own;
  /** The mesh's own texture, which an overlay's image replaces. */
  private readonly baseTexture: Texture | null;

  /**
   * With "cells", each triangle has the colour of its last vertex. `origin` is in the planet frame.
   * Only a chunk has `caveTextures`.
   */
  constructor(
    source: Texture | "vertices" | "cells",
    water: boolean,
    origin: Vector3,
    caveTextures?: CaveTextures,
  ) {
    const colours = typeof source === "string" ? null : source;
    const wrapped = origin.toArray().map((metres) => metres % ROCK_PERIOD);
    const own = {
      colours: { value: colours },
      normals: { value: null as Texture | null },
      hasNormals: { value: false },
      water: { value: water },
      overlaid: { value: false },
      hasOverlayImage: { value: false },
      overlayColour: { value: new Color(1, 1, 1) },
      origin: { value: origin },
      wrappedOrigin: { value: new Vector3(...wrapped) },
      phase: { value: caveTextures?.phase(origin.length()) ?? 0 },
    };
    super({
      uniforms: { ...frameUniforms, ...own, ...caveTextures?.uniforms },
      vertexColors: colours === null,
      defines: {
        ROCK: caveTextures !== undefined,
        INTERPOLATION: source === "cells" ? "flat" : "smooth",
      },
      vertexShader: tileVertex,
      fragmentShader: tileFragment,
    });
    this.own = own;
    this.baseTexture = colours;
  }

  /** `overlay` is an image or one flat colour, or null for the mesh's own look. */
  setTextures(normals: Texture | null, overlay: Texture | Color | null): void {
    const image = overlay instanceof Color ? null : overlay;
    this.own.normals.value = normals;
    this.own.hasNormals.value = normals !== null;
    this.own.overlaid.value = overlay !== null;
    this.own.hasOverlayImage.value = image !== null;
    this.own.colours.value = image ?? this.baseTexture;
    if (overlay instanceof Color) this.own.overlayColour.value = overlay;
  }
}
