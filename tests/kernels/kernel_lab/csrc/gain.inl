static double gain = 1;
