#include "formats/samples.h"

const char SAMPLE_BAL[] = "2 2 3\n"
                          "0 0 -12.5 150\n"
                          "1 0 3.25 -4\n"
                          "1 1 7 8.5\n"
                          "0.1\n0.2\n0.3\n1\n2\n-9\n500\n0.01\n0.001\n"
                          "0\n0\n0\n-1\n0.5\n-8\n600\n0\n0\n"
                          "0.25\n-0.75\n1.5\n"
                          "1.25\n0.5\n-2\n";

const char SAMPLE_BUNDLER[] = "# Bundle file v0.3\n3 2\n"
                              "500 0.01 0.001\n0.6 -0.8 0\n0.8 0.6 0\n0 0 1\n1 2 -9\n"
                              "0 0 0\n0 0 0\n0 0 0\n0 0 0\n0 0 0\n"
                              "600 0 0\n1 0 0\n0 -1 0\n0 0 -1\n-1 0.5 -8\n"
                              "0.25 -0.75 1.5\n10 20 30\n2 0 41 -12.5 150 2 7 3.25 -4\n"
                              "1.25 0.5 -2\n255 0 1\n1 2 99 7 8.5\n";

const char *const MODEL_FILE_STEMS[] = {"cameras", "images", "points3D", "rigs", "frames"};

/* Point 5 is off by (3, 4) in image 20 and exact in image 0; point 2^40 is off by (0, 2). */
const char *const SAMPLE_MODEL[] = {
    "7 SIMPLE_PINHOLE 640 480 100 320 240\n"
    "4000000000 OPENCV 800 600 200 200 400 300 0 0 0 0\n"
    "2 OPENCV_FISHEYE 10 20 1 2 3 4 0.1 0.2 0.3 0.4\n",

    "20 1 0 0 0 0 0 4 7 façade/left side.jpg\n"
    "1.5 2.5 -1 348 294 5 320 242 1099511627776\n"
    "3 -0.707 0.707 0 0 1 2 3 7 #2.jpg\n"
    "\n"
    "0 2 0 0 0 -1 0 4 4000000000 b.png\n"
    "400 400 5 9 9 -1\n",

    "1099511627776 0 0 1 1 2 3 2 20 2\n"
    "5 1 2 0 255 128 0 2.5 0 0 20 1\n"
    "6 7 8 9 0 0 0 -1\n",

    "1 1 CAMERA 7\n"
    "2 2 CAMERA 4000000000 IMU 1 1 1 0 0 0 0.5 0 0\n",

    "11 1 1 0 0 0 0 0 4 1 CAMERA 7 20\n"
    "12 1 -0.707 0.707 0 0 1 2 3 1 CAMERA 7 3\n"
    "13 2 2 0 0 0 -1 0 4 2 CAMERA 4000000000 0 IMU 1 77\n",
};
