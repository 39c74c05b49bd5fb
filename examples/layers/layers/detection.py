"""The body of `roi_align`."""

import numpy as np

MOST_SAMPLES = 1024


def samples(low, high, bins, ratio, aligned):
    """Along one axis: where the region starts, the step between samples, and a bin's count."""
    length = high - low
    width = (length if aligned or length > 1 else 1) / max(bins, 1)
    count = min(ratio, MOST_SAMPLES)
    if ratio <= 0:
        count = int(min(np.ceil(width), MOST_SAMPLES)) if width > 0 else 0
    return low - aligned / 2, width / max(count, 1), count


def between(position, size):
    """The two pixels that a position lies between, and the second one's share."""
    inside = max(position, 0)
    first = min(int(inside), size - 1)
    return first, min(first + 1, size - 1), inside - first


def bilinear(plane, y, x):
    top, bottom, down = between(y, plane.shape[0])
    left, right, across = between(x, plane.shape[1])
    upper = (1 - across) * plane[top, left] + across * plane[top, right]
    lower = (1 - across) * plane[bottom, left] + across * plane[bottom, right]
    return (1 - down) * upper + down * lower


def pool(image, box, ratio, aligned, bins):
    _, height, width = image.shape
    _, rows, columns = bins.shape
    x1, y1, x2, y2 = box
    top, y_step, tall = samples(y1, y2, rows, ratio, aligned)
    left, x_step, wide = samples(x1, x2, columns, ratio, aligned)
    for i in range(rows * tall):
        for j in range(columns * wide):
            y, x = top + (i + 0.5) * y_step, left + (j + 0.5) * x_step
            # Up to one pixel outside the image is the edge's value. Further out is zero.
            if -1 <= y <= height and -1 <= x <= width:
                for c in range(len(image)):
                    bins[c, i // tall, j // wide] += bilinear(image[c], y, x) / (tall * wide)


def roi_align(images, rois, output_size, spatial_scale, sampling_ratio, aligned):
    rows, columns = output_size
    result = np.zeros((len(rois), images.shape[1], rows, columns), images.dtype)
    for k, roi in enumerate(rois):
        if not 0 <= roi[0] < len(images):
            raise ValueError("a region's image is outside the batch")
        pool(images[int(roi[0])], roi[1:] * spatial_scale, sampling_ratio, aligned, result[k])
    return result
