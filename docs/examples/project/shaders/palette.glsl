const vec3 zenith = vec3(0.1, 0.3, 0.8);
const vec3 horizon = vec3(0.9, 0.8, 0.7);
