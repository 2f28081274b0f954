import clscope from "clscope/plugin";

export default { plugins: [clscope.vite()] };
