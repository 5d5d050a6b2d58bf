// The shaders of the atmosphere and the sky. They work from the camera, where floats are precise.
import { Mesh, PlaneGeometry, ShaderMaterial } from "three";
import { frameUniforms } from "./lighting";

// Single scattering in an exponential atmosphere, as thick as Earth's whatever the radius.
export const atmosphere = /* glsl */ `
  uniform vec3 sun, zenith;
  uniform float radius, eyeHeight, air, wireframe;
  // The optical depths of one scale height, for molecules and for haze.
  const vec3 RAYLEIGH = vec3(0.036, 0.082, 0.2);
  const float HAZE = 0.012, SUNLIGHT = 2.1;
  // Under a wireframe all else is dimmed, so that the lines stand out from snow and haze.
  const float DIMMED = 0.45;
  const int STEPS = 10;
  const float RADIUS_IN_SCALE_HEIGHTS = 750.0, TOP_IN_SCALE_HEIGHTS = 9.0;
  // The sun sets over these sines of its elevation.
  const vec2 SUNSET = vec2(-0.12, -0.02);

  float scaleHeight() { return radius / RADIUS_IN_SCALE_HEIGHTS; }
  vec3 fromCentre(vec3 offset) { return offset + zenith * (radius + eyeHeight); }

  vec3 sunlightAt(vec3 point) {
    float density = exp(-max(length(point) - radius, 0.0) / scaleHeight());
    float rise = dot(normalize(point), sun);
    // A fit to the air mass towards the sun, which grows steeply below the horizon.
    float path = rise > 0.0 ? 1.0 / (rise + 0.03) : 33.0 - 3000.0 * rise;
    return exp(-air * (RAYLEIGH + HAZE) * density * path) * smoothstep(SUNSET.x, SUNSET.y, rise);
  }

  vec3 throughAir(vec3 behind, vec3 ray, float far) {
    vec3 eye = fromCentre(vec3(0.0));
    float top = radius + TOP_IN_SCALE_HEIGHTS * scaleHeight(), middle = -dot(eye, ray);
    float chord = top * top - dot(cross(eye, ray), cross(eye, ray));
    float start = max(middle - sqrt(max(chord, 0.0)), 0.0);
    float span = min(middle + sqrt(max(chord, 0.0)), far) - start;
    if (air == 0.0 || span <= 0.0) return behind;

    float facing = dot(ray, sun);
    // The phase functions: Rayleigh's for molecules, and Henyey-Greenstein's for haze.
    vec3 scattering = RAYLEIGH * 0.26 * (1.0 + facing * facing)
      + HAZE * (0.25 + 0.1 / pow(1.55 - 1.48 * facing, 1.5));
    vec3 light = vec3(0.0), transmittance = vec3(1.0);
    for (int k = 0; k < STEPS; k++) {
      vec3 point = eye + ray * (start + span * (float(k) + 0.5) / float(STEPS));
      float mass = exp(-max(length(point) - radius, 0.0) / scaleHeight()) * span / float(STEPS) / scaleHeight();
      vec3 passed = exp(-(RAYLEIGH + HAZE) * mass);
      light += transmittance * (1.0 - passed) * scattering / (RAYLEIGH + HAZE) * sunlightAt(point);
      transmittance *= passed;
    }
    return behind * transmittance + SUNLIGHT * light;
  }

  vec4 display(vec3 colour) {
    return vec4(mix(1.0, DIMMED, wireframe) * sRGBTransferOETF(vec4(colour, 1.0)).rgb, 1.0);
  }

  // Tone mapping, which leaves dim light as it is and brings bright light smoothly to 1.
  vec4 expose(vec3 light) { return display(light / pow(1.0 + pow(light, vec3(2.5)), vec3(0.4))); }
`;

/** Fills whatever the ground has left uncovered. */
export function createSky(): Mesh {
  const material = new ShaderMaterial({
    uniforms: frameUniforms,
    depthWrite: false,
    vertexShader: /* glsl */ `
      uniform mat4 unproject;
      varying vec3 ray;
      void main() {
        ray = (unproject * vec4(position.xy, -1.0, 1.0)).xyz * mat3(viewMatrix);
        gl_Position = vec4(position.xy, 1.0, 1.0);
      }`,
    fragmentShader: /* glsl */ `
      ${atmosphere}
      varying vec3 ray;
      // The sun's edge lies between these cosines of the angle from its centre.
      const vec2 SUN_EDGE = vec2(0.99993, 0.99997);
      const float SUN_BRIGHTNESS = 40.0, FAR_IN_RADII = 100.0;
      void main() {
        vec3 along = normalize(ray);
        float disc = SUN_BRIGHTNESS * smoothstep(SUN_EDGE.x, SUN_EDGE.y, dot(along, sun));
        gl_FragColor = expose(throughAir(vec3(disc), along, FAR_IN_RADII * radius));
      }`,
  });
  const sky = new Mesh(new PlaneGeometry(2, 2), material);
  sky.frustumCulled = false;
  sky.renderOrder = 1;
  return sky;
}
