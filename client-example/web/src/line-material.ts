// The material of lines that lie on the ground. Neither the sun nor the air affects them.
import { ShaderMaterial, Vector4 } from "three";

/** Lines are drawn at this share of their distance, so that their own faces do not hide them. */
const DISTANCE_SCALE = 0.997;

export class LineMaterial extends ShaderMaterial {
  private readonly colour: Vector4;

  /** With `wireframe`, it draws the edges of a mesh's triangles. */
  constructor(options: { wireframe: boolean }) {
    const colour = new Vector4();
    super({
      ...options,
      transparent: true,
      depthWrite: false,
      uniforms: { colour: { value: colour } },
      vertexShader: /* glsl */ `
        #include <common>
        #include <logdepthbuf_pars_vertex>
        void main() {
          vec4 seen = modelViewMatrix * vec4(position, 1.0);
          gl_Position = projectionMatrix * vec4(${DISTANCE_SCALE} * seen.xyz, 1.0);
          #include <logdepthbuf_vertex>
        }`,
      fragmentShader: /* glsl */ `
        #include <logdepthbuf_pars_fragment>
        uniform vec4 colour;
        void main() {
          #include <logdepthbuf_fragment>
          gl_FragColor = colour;
        }`,
    });
    this.colour = colour;
  }

  /** Both are from 0 to 1. */
  setGrey(brightness: number, opacity: number): void {
    this.colour.set(brightness, brightness, brightness, opacity);
    this.visible = opacity > 0;
  }
}
