// Generated from the tables in src/cl/. To refresh: UPDATE_EXPECT=1 cargo test --test cl

export type TextQuery =
  "DEVICE_NAME" | "DEVICE_EXTENSIONS" | "PLATFORM_EXTENSIONS" | "PROGRAM_BUILD_LOG" | "KERNEL_ARG_NAME";
export type BooleanQuery = "DEVICE_IMAGE_SUPPORT";
export type NumbersQuery = "DEVICE_MAX_WORK_ITEM_SIZES";
export type NameVersionsQuery = "DEVICE_EXTENSIONS_WITH_VERSION";
