// A p5.js sketch of the usual kind: particles in a field of noise, over a fading background.
const particles = [];

function setup() {
  createCanvas(windowWidth, windowHeight);
  frameRate(25);
  colorMode(HSB);
  background(0);
  for (let i = 0; i < 100; i++) particles.push(createVector(random(), random()));
}

function draw() {
  background(0, 0.1);
  noStroke();
  for (const particle of particles) {
    const angle = 2 * TWO_PI * noise(3 * particle.x, 3 * particle.y, frameCount / 100);
    particle.add(p5.Vector.fromAngle(angle, 0.01));
    fill(degrees(angle) % 360, 70, 100);
    circle(width * fract(particle.x), height * fract(particle.y), height / 40);
  }
}
