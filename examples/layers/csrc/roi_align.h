// Pooling regions of a batch of images to one size by bilinear sampling, and its gradient.
#pragma once

#include "runners.h"

namespace layers::kernels {

// The two pixels that a position on one axis lies between.
template <class A>
struct Between {
  // A position up to one pixel outside the image takes the edge's value. Further out it is zero.
  OPWRIGHT_HOST_DEVICE Between(A position, int64_t size)
      : counts(position >= -1 && position <= static_cast<A>(size)) {
    const A inside = counts && position > 0 ? position : 0;
    pixels[0] = Min{}(static_cast<int64_t>(inside), size - 1);
    pixels[1] = Min{}(pixels[0] + 1, size - 1);
    weights[1] = inside - static_cast<A>(pixels[0]);
    weights[0] = 1 - weights[1];
  }

  bool counts;
  int64_t pixels[2];
  A weights[2];
};

// One output element, and the pixels that it is a weighted sum of.
struct Bin {
  int64_t region, channel, row, column;
};

template <class T>
struct Regions {
  using A = acc_t<T>;
  static constexpr int64_t kMostSamples = 1024;

  // The samples that one bin takes along one axis.
  struct Samples {
    OPWRIGHT_HOST_DEVICE A at(int64_t i) const {
      return start + (static_cast<A>(i) + A{0.5}) * step;
    }

    A start, step;
    int64_t count;
  };

  OPWRIGHT_HOST_DEVICE Samples samples(A low, A high, int64_t bin, int64_t bins) const {
    const A length = (high - low) * scale;
    const A width = (aligned || length > 1 ? length : 1) / static_cast<A>(bins);
    const int64_t wanted = sampling_ratio > 0 ? sampling_ratio : convert<int64_t>(std::ceil(width));
    const int64_t count = Min{}(wanted, kMostSamples);
    const A start = low * scale - (aligned ? A{0.5} : 0) + static_cast<A>(bin) * width;
    return {start, width / static_cast<A>(count), count};
  }

  // Calls `visit(pixel, weight)` for each. A region whose image does not exist has none.
  template <class Pixel, class Element, class Visit>
  OPWRIGHT_HOST_DEVICE void for_each_pixel(Accessor<Pixel, 4> images, Accessor<Element, 4> pooled,
                                           Bin bin, const Visit& visit) const {
    const auto roi = rois[bin.region];
    if (!(roi(0) >= 0 && roi(0) < static_cast<A>(images.size(0)))) return;
    const auto image = images[convert<int64_t>(roi(0))][bin.channel];
    const Samples down = samples(roi(2), roi(4), bin.row, pooled.size(2));
    const Samples across = samples(roi(1), roi(3), bin.column, pooled.size(3));
    const A share = 1 / (static_cast<A>(down.count) * static_cast<A>(across.count));
    for (int64_t i = 0; i < down.count; ++i) {
      const Between<A> y(down.at(i), image.size(0));
      for (int64_t j = 0; y.counts && j < across.count; ++j) {
        const Between<A> x(across.at(j), image.size(1));
        for (int corner = 0; x.counts && corner < 4; ++corner) {
          visit(image(y.pixels[corner / 2], x.pixels[corner % 2]),
                share * y.weights[corner / 2] * x.weights[corner % 2]);
        }
      }
    }
  }

  Accessor<const T, 2> rois;
  A scale;
  int64_t sampling_ratio;
  bool aligned;
};

template <class T>
Regions<T> regions(const Tensor& rois, double scale, int64_t sampling_ratio, bool aligned) {
  return {accessor<const T, 2>(rois), static_cast<acc_t<T>>(scale), sampling_ratio, aligned};
}

// Bins are numbered in the order of memory, so that neighbouring threads touch neighbouring
// elements.
template <class T>
OPWRIGHT_HOST_DEVICE Bin bin_at(Accessor<T, 4> pooled, int64_t i) {
  const int64_t channels = pooled.size(1);
  const int64_t area = pooled.size(2) * pooled.size(3);
  const bool channels_last = pooled.stride(1) == 1;
  const int64_t place = (channels_last ? i / channels : i) % area;
  return {i / area / channels, (channels_last ? i : i / area) % channels, place / pooled.size(3),
          place % pooled.size(3)};
}

inline constexpr int64_t kPixelsInBin = 16;  // typically

template <class T, class Run>
void pool(Run run, const Tensor& input, Regions<T> regions, const Tensor& result) {
  const auto images = accessor<const T, 4>(input);
  const auto pooled = accessor<T, 4>(result);
  run.each(result.numel(), kPixelsInBin, [=] OPWRIGHT_HOST_DEVICE(int64_t i) {
    const Bin bin = bin_at(pooled, i);
    acc_t<T> sum = 0;
    regions.for_each_pixel(images, pooled, bin,
                           [&](T pixel, acc_t<T> weight) { sum += pixel * weight; });
    pooled(bin.region, bin.channel, bin.row, bin.column) = sum;
  });
}

// Regions overlap, so their gradients meet in atomic sums, which float16 would be too short for.
template <class T, class Run>
void pool_backward(Run run, const Tensor& grad, Regions<T> regions, const Tensor& result) {
  using A = acc_t<T>;
  const Tensor sums = std::is_same_v<T, A> ? result : Tensor(empty_like(result, kScalarTypeOf<A>));
  fill(sums, 0);
  const auto images = accessor<A, 4>(sums);
  const auto pooled = accessor<const T, 4>(grad);
  run.each(grad.numel(), kPixelsInBin, [=] OPWRIGHT_HOST_DEVICE(int64_t i) {
    const Bin bin = bin_at(pooled, i);
    const A given = pooled(bin.region, bin.channel, bin.row, bin.column);
    regions.for_each_pixel(images, pooled, bin,
                           [&](A& pixel, A weight) { atomic_add(&pixel, given * weight); });
  });
  copy(result, sums);
}

}  // namespace layers::kernels
