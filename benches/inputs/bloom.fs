/*{
  "ISFVSN": "2",
  "INPUTS": [
    { "NAME": "inputImage", "TYPE": "image" },
    { "NAME": "strength", "TYPE": "float", "DEFAULT": 0.8 }
  ],
  "PASSES": [{ "TARGET": "small", "WIDTH": "$WIDTH / 4", "HEIGHT": "$HEIGHT / 4" }, {}]
}*/

void main() {
    if (PASSINDEX == 0) {
        vec4 sum = vec4(0);
        for (float turn = 0.; turn < 8.; turn++) {
            sum += IMG_NORM_PIXEL(inputImage, isf_FragNormCoord + .02 * vec2(cos(turn + TIME), sin(turn + TIME)));
        }
        gl_FragColor = sum / 8.;
    } else {
        gl_FragColor = IMG_THIS_PIXEL(inputImage) + strength * pow(IMG_THIS_PIXEL(small), vec4(2));
    }
}
